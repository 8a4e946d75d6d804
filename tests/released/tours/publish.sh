# Making a registry, publishing to it, and yanking.
for name in index style; do git init -q --bare "$GIT/$name"; git clone -q "https://git.example.com/$name"; done
skillhost registry init index
git -C index push -q
mkdir -p style/sql app; touch app/skillhost.toml
printf -- '---\nname: sql\ndescription: Use when writing SQL.\n---\nShout.\n' > style/sql/SKILL.md
printf '[pack]\nname = "style"\nversion = "1.0.0"\nsummary = "Our style"\nlicense = "MIT"\n' > style/skillhost.toml
cd style; git add .; git commit -qm One
skillhost -C style publish --registry https://git.example.com/index
git -C style push -q
skillhost -C style publish --registry https://git.example.com/index --dry-run
skillhost -C style publish --registry https://git.example.com/index
skillhost -C style publish --registry https://git.example.com/index
skillhost -C app registry add acme https://git.example.com/index
skillhost -C app registry list
skillhost -C app registry check acme --fetch
skillhost -C app add style
skillhost -C app yank style@1.0.0
skillhost -C app sync
skillhost -C app yank style@1.0.0 --undo
skillhost -C app yank style@2.0.0
skillhost -C app remove style
skillhost -C app registry remove acme
skillhost -C app registry remove acme
cd index; git pull -q; echo '{}' >> packs/st/style.jsonl
skillhost registry check index
