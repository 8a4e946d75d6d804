# Installing, approving, exposing and removing a plugin.
cp "$PLUGIN" practices.so; echo 'Not a library.' > text.so
skillhost init --agent claude-code
skillhost plugin list
skillhost plugin inspect ./practices.so
skillhost plugin check ./practices.so
skillhost plugin install ./text.so
skillhost plugin install ./practices.so
skillhost why rust-errors
skillhost plugin enable rust-practices --skill rust-errors --dry-run
skillhost plugin enable rust-practices --skill rust-errors
skillhost plugin enable rust-practices --skill absent
skillhost plugin enable guide
skillhost plugin list
skillhost list --all
skillhost why rust-testing
skillhost plugin disable rust-practices
skillhost plugin remove rust-practices
skillhost plugin enable rust-practices
skillhost plugin new notes
