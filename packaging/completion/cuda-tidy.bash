# Completion for bash. The words come from the program itself.
# shellcheck shell=bash

_cuda_tidy() {
  local program=${1/#\~/$HOME} line=${COMP_LINE:0:COMP_POINT}
  local word=${line##* } commands command=() words prefix=
  # What follows `--` is for the compiler.
  [[ $line != *" -- "* ]] || return

  commands=$("$program" --help | sed -n 's/^  cuda-tidy \([a-z-]*\) .*/\1/p')
  if [ "$COMP_CWORD" -gt 1 ] && grep -qxF -e "${COMP_WORDS[1]}" <<<"$commands"; then
    command=("${COMP_WORDS[1]}")
  fi

  case $word in
  --checks=* | --fail-on=*)
    words=$("$program" explain)
    [[ ${word#*=} =~ ^(.*,)?-? ]] && prefix=${BASH_REMATCH[0]}
    word=${word#*="$prefix"}
    ;;
  --*=*)
    words=$("$program" "${command[@]}" --help |
      sed -n "/^  ${word%%=*}=/,/^  -/s/^    =\([^ ]*\).*/\1/p" 2>/dev/null)
    word=${word#*=}
    ;;
  -*)
    words=$("$program" "${command[@]}" --help | sed -n 's/^  \(-[a-z-]*=\?\).*/\1/p')
    ;;
  *)
    if [ "${command[*]}" = explain ]; then
      words=$("$program" explain)
    elif [ "$COMP_CWORD" = 1 ]; then
      words=$commands$'\n'$(compgen -f -- "$word")
      compopt -o filenames 2>/dev/null
    fi
    ;;
  esac

  COMPREPLY=()
  local each
  while IFS= read -r each; do
    [[ -n $each && $each == "$word"* ]] && COMPREPLY+=("$prefix$each")
  done <<<"$words"
  [[ ${COMPREPLY[*]} != *= ]] || compopt -o nospace 2>/dev/null
  return 0
}

complete -o default -F _cuda_tidy cuda-tidy
