# Writing, listing, gating and finding skills.
skillhost list
skillhost init --agent claude-code
skillhost new refunds
skillhost new refunds
printf -- '---\nname: refunds\ndescription: Gives money back.\nallowed-tools: Read\n---\nSee [limits](limits.md).\n' > .agents/skills/refunds/SKILL.md
echo 'Thirty days.' > .agents/skills/refunds/limits.md
cd .agents/skills; mkdir deploy tone billing broken; mkdir -p ~/.agents/skills/refunds
printf -- '---\nname: deploy\ndescription: Ships it.\ndisable-model-invocation: true\n---\nGo.\n' > .agents/skills/deploy/SKILL.md
printf -- '---\nname: Tone\ndescription: Use when: writing.\n---\nBe brief.\n' > .agents/skills/tone/SKILL.md
printf -- '---\nname: billing\ndescription: Bills.\nmetadata: {openclaw: {requires: {env: [BILLING]}}}\n---\nBill.\n' > .agents/skills/billing/SKILL.md
printf -- '---\nname: refunds\ndescription: My own way.\n---\nAsk first.\n' > ~/.agents/skills/refunds/SKILL.md
printf '\377\000\000\377' > .agents/skills/broken/SKILL.md
skillhost list
skillhost check
rm -r .agents/skills/broken
skillhost check --strict .agents/skills/tone
printf -- '---\nname: tone\ndescription: How we sound.\n---\nBe brief.\n' > .agents/skills/tone/SKILL.md
skillhost check .agents/skills/refunds
skillhost ls --all
skillhost show refunds
skillhost show refunds limits.md
skillhost show refund
skillhost show deploy --for-model
skillhost show billing
skillhost why refunds
skillhost why billing
skillhost why using-skillhost
skillhost find money back
skillhost find --limit 1 nothing-like-it
skillhost prompt
skillhost prompt --format xml --tools --always tone --budget 2000 --no-paths
skillhost prompt --task 'money back' --limit 1 --preload
skillhost disable tone
skillhost why tone
skillhost enable tone
printf '[profiles.support]\nonly = ["refunds"]\nalways = ["refunds"]\n' >> skillhost.toml
skillhost list --profile support --no-home
skillhost why tone --profile support
skillhost list --profile suport
skillhost -C absent list
skillhost lsit
echo '[skils]' >> skillhost.toml
skillhost list
