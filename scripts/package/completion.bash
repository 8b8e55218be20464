# shellcheck shell=bash
# Completion for profuse. The options come from its own help.
_profuse() {
  local word=${COMP_WORDS[COMP_CWORD]} choices=
  if ((COMP_CWORD == 1)); then
    choices="merge collect show diff overlap order blame --help --version"
  elif [[ $word == -* ]]; then
    choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -nE 's/^  (-. \[ )?(--[a-z0-9-]+).*/\2/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _profuse profuse
