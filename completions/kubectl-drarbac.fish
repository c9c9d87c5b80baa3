# Completes kubectl-drarbac in fish.

function __kubectl_drarbac_complete
    set -l words (commandline --cut-at-cursor --current-process --tokenize)
    set -l token (commandline --cut-at-cursor --current-token)
    set -l word (string unescape -- "$token")
    set -l program (string replace --regex '^~' "$HOME" -- $words[1])
    set -e words[1]
    set -l lines ($program __complete $words "$word" 2>/dev/null)
    set -l directive (string match --regex --groups-only '^:(\d+)$' -- "$lines[-1]"); or return
    set -e lines[-1]

    # The candidates for --flag=value are bare values.
    set -l flag (string match --regex -- '^-[^=]*=' "$word")
    set -l value (string replace --regex -- '^-[^=]*=' '' "$token")
    if not set -q lines[1]
        if test (math "bitand($directive, 16)") -ne 0
            set lines (__fish_complete_directories "$value")
        else if test (math "bitand($directive, 4)") -eq 0
            set lines (__fish_complete_path "$value")
        end
    end
    string join \n -- "$flag"$lines
end

complete --command kubectl-drarbac --erase
complete --command kubectl-drarbac --no-files --arguments '(__kubectl_drarbac_complete)'
