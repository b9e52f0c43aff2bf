#compdef cuda-tidy
# Completion for zsh. The words come from the program itself.

local program=${~words[1]} command= ret=1
local -a names options values
names=(${(f)"$($program --help | sed -n 's/^  cuda-tidy \([a-z-]*\) */\1:/p')"})
(( CURRENT > 2 && ${names[(I)${(b)words[2]}:*]} )) && command=$words[2]

if compset -P '--(checks|fail-on)='; then
  compset -P '*,'
  compset -P '-'
  compadd -- ${(f)"$($program explain)"}
elif compset -P '--*='; then
  values=(${(f)"$($program $command --help | sed -n "/^  $IPREFIX/,/^  -/s/^    =\([^ ]*\).*/\1/p")"})
  if (( $#values )); then compadd -a values; else _files; fi
elif [[ $PREFIX == -* ]]; then
  options=(${(f)"$($program $command --help | sed -n 's/^  \(-[a-z-]*=\?\).*  *- /\1:/p')"})
  values=(${(M)options:#-[a-z-]#=:*})
  options=(${options:|values})
  _describe -o option options -- values -S ''
elif [[ $command == explain ]]; then
  compadd -- ${(f)"$($program explain)"}
else
  (( CURRENT == 2 )) && _describe command names && ret=0
  _files && ret=0
  return ret
fi
