# Running a skill's script, and `doctor`, which also tries the sandbox.
skillhost new greet
echo 'echo "Hello, $1."; echo Careful. >&2; exit 3' > .agents/skills/greet/hello.sh
skillhost run greet --env WHO=you --timeout 60 -- sh -c 'sh "$SKILL_DIR/hello.sh" "$WHO"'
skillhost run absent -- true
skillhost doctor
