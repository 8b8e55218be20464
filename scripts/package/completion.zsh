#compdef profuse
# The options come from profuse's own help.
if ((CURRENT == 2)); then
  compadd -- merge collect show diff overlap order blame --help --version
elif [[ $words[CURRENT] == -* ]]; then
  compadd -- ${(f)"$($words[1] $words[2] --help 2>/dev/null | sed -nE 's/^  (-. \[ )?(--[a-z0-9-]+).*/\2/p')"}
else
  _files
fi
