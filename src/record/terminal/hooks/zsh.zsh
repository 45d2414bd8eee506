# Stands in for .zshenv, and hands the rest of the startup back to the user's files. markers.rs describes what is printed.

if (( ${+AISESSIONS_ZDOTDIR} )); then
    ZDOTDIR=$AISESSIONS_ZDOTDIR
    unset AISESSIONS_ZDOTDIR
else
    unset ZDOTDIR
fi

# The user's files may assign to these lists at any time, so each hook puts back the others.
__aisessions_install() {
    emulate -L zsh
    (( $precmd_functions[(I)__aisessions_end] )) || precmd_functions=(__aisessions_end $precmd_functions)
    (( $preexec_functions[(I)__aisessions_start] )) || preexec_functions+=(__aisessions_start)
    (( $zshaddhistory_functions[(I)__aisessions_typed] )) || zshaddhistory_functions+=(__aisessions_typed)
}

# The line before any history option has trimmed it.
__aisessions_typed() {
    emulate -L zsh
    typeset -g __aisessions_line=$1
    __aisessions_install
}

__aisessions_start() {
    emulate -L zsh
    __aisessions_install
    local field fields= text=${1:-$3}
    [[ $__aisessions_line == ' '* ]] && text=' '
    for field in "$PWD" "$text"; do
        field=${${${field//\%/%25}//;/%3B}//$'\n'/%0A}
        fields+=";${${${field//$'\a'/%07}//$'\t'/%09}//$'\r'/%0D}"
    done
    # zsh prints this mark before it runs any hook, and it is no part of the output.
    local end=$'%{\e]6973;@NONCE@;end;%?\a%}' usual='%B%S%#%s%b'
    [[ $PROMPT_EOL_MARK == "$end"* ]] || typeset -g +x PROMPT_EOL_MARK=$end${PROMPT_EOL_MARK-$usual}
    builtin printf '\e]6973;@NONCE@;start%s\a' "$fields" >/dev/tty
}

__aisessions_end() {
    builtin printf '\e]6973;@NONCE@;end;%s\a' "$?" >/dev/tty
    __aisessions_install
}

precmd_functions+=(__aisessions_end)
# Runs at the first prompt, whatever has become of that list.
sched +0 __aisessions_install 2>/dev/null

if [[ -r ${ZDOTDIR-$HOME}/.zshenv ]]; then
    source "${ZDOTDIR-$HOME}/.zshenv"
fi
