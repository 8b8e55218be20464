# shellcheck shell=bash
# Completion for profuse, which itself says what may come next. pipeline/cli/completion.h describes the answer.
_profuse() {
  # Bash splits --option=value into three words. They are joined again, and `starts` has the first of each.
  local words=() starts=() i
  for ((i = 1; i <= COMP_CWORD; i++)); do
    if ((i > 1)) && [[ ${COMP_WORDS[i]} == = || ${COMP_WORDS[i - 1]} == = ]]; then
      words[-1]+=${COMP_WORDS[i]}
    else
      words+=("${COMP_WORDS[i]}")
      starts+=("$i")
    fi
  done

  local answer typed=${words[-1]#-*=}
  mapfile -t answer < <("${1/#\~\//$HOME/}" __complete "${words[@]}" 2>/dev/null)
  COMPREPLY=()
  case ${answer[0]-} in
    words)
      for i in "${answer[@]:1}"; do COMPREPLY+=("${i%%$'\t'*}"); done
      [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
      ;;
    weighted-files)
      [[ $typed == *,* ]] || return 0
      local path=${typed#*,} # the shell expands no ~ after a comma
      while read -r i; do
        [[ ! -d $i ]] || i+=/
        COMPREPLY+=("${typed%%,*},$(printf %q "$i")")
      done < <(compgen -f -- "${path/#\~\//$HOME/}")
      compopt -o nospace
      ;;
    directories) compopt -o dirnames ;;
    command*)
      i=${starts[${answer[0]#command } - 1]}
      if declare -F _command_offset >/dev/null; then
        _command_offset "$i" # from the package bash-completion
      elif ((i == COMP_CWORD)); then
        mapfile -t COMPREPLY < <(compgen -c -- "$typed")
      else
        compopt -o default
      fi
      ;;
    *) compopt -o default ;;
  esac
}
complete -F _profuse profuse
