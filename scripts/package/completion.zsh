#compdef profuse
# Completion for profuse, which itself says what may come next. pipeline/cli/completion.h describes the answer.
local -a answer whole open
answer=("${(@f)$(${(Q)~words[1]} __complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
[[ $answer[1] == command* ]] || compset -P 1 '-*='
case $answer[1] in
  words)
    whole=("${(@)${(@)answer[2,-1]//:/\\:}/$'\t'/:}")
    open=(${(M)whole:#-[^:]#=:*})
    whole=(${whole:|open})
    _describe 'profuse' whole -- open -S ''
    ;;
  weighted-files) compset -P 1 '*,' && _files ;;
  directories) _directories ;;
  command*)
    local -i start=${answer[1]#command }
    shift $start words
    ((CURRENT -= start))
    _normal
    ;;
  *) _files ;;
esac
