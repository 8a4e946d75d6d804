//! The modules of every crate form layers.
//!
//! Within a folder, each child module is one node, with all that lies beneath it, and the items of
//! the folder's own `mod.rs` are one more. A path leads from the node where it is written to the
//! node that defines the item, whatever re-exports lie between. These edges may form no circle.

mod modules;

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use skillhost_tests::{World, checkout};

use crate::modules::Crate;

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let circles: Vec<_> = roots().iter().flat_map(|root| circles(root)).collect();
    assert!(circles.is_empty(), "\n{}", circles.join("\n"));
}

#[test]
fn no_module_imports_through_the_root_of_its_crate() {
    let imports: Vec<_> = roots().iter().flat_map(|root| through_root(root)).collect();
    assert!(imports.is_empty(), "name the module that defines each:\n{}", imports.join("\n"));
}

#[test]
fn a_circle_is_seen_through_re_exports_and_macros_but_not_in_tests() {
    let world = World::new();
    let root = world.write("lib.rs", "mod high; mod low; pub use high::Top;");
    world.write("high/mod.rs", "mod top; pub use top::Top; pub fn shared() {}");
    world.write("high/top.rs", "use crate::low; pub struct Top(low::Base, [(); super::shared()]);");
    world.write("low.rs", "pub struct Base; #[cfg(test)] mod tests { use crate::Top; }");
    assert_eq!((circles(&root), through_root(&root)), (vec![], vec![]));

    world.write("low.rs", "pub struct Base; fn make() { vec![crate::Top::new()]; }");
    let [circle] = &circles(&root)[..] else { panic!("{:?}", circles(&root)) };
    assert!(circle.contains("top.rs: low::Base") && circle.contains("low.rs: crate::Top::new"));
    assert_eq!(through_root(&root).len(), 1);

    world.write("low.rs", "pub struct Base;");
    world.write("high/mod.rs", "mod top; pub use top::Top; pub fn shared() -> Top {}");
    let [circle] = &circles(&root)[..] else { panic!("{:?}", circles(&root)) };
    assert!(circle.contains("mod.rs: Top") && circle.contains("top.rs: super::shared"));
}

fn roots() -> Vec<PathBuf> {
    let crates = ["crates", "plugins"].map(|folder| fs::read_dir(checkout().join(folder)).unwrap());
    let crates = crates.into_iter().flatten().map(|entry| entry.unwrap().path());
    let roots = crates.flat_map(|folder| ["src/lib.rs", "src/main.rs"].map(|f| folder.join(f)));
    let mut roots: Vec<_> = roots.filter(|root| root.exists()).collect();
    assert!(!roots.is_empty());
    roots.sort();
    roots
}

fn through_root(root: &Path) -> Vec<String> {
    let modules = Crate::read(root);
    let mut found = Vec::new();
    for (name, module) in &modules.0 {
        let paths = module.paths.iter().filter(|path| modules.passes_root(name, path));
        found.extend(paths.map(|path| cite(&module.file, path)));
    }
    found
}

/// From one node to another, with every path that leads there.
type Graph = BTreeMap<String, BTreeMap<String, Vec<String>>>;

/// Describes circles, the shortest first, until none would be left without them.
fn circles(root: &Path) -> Vec<String> {
    let mut graph = graph(&Crate::read(root));
    let mut found = Vec::new();
    while let Some(circle) =
        graph.keys().filter_map(|node| way_back(&graph, node)).min_by_key(Vec::len)
    {
        let mut text = format!("{}\n", circle.join(" -> "));
        for edge in circle.windows(2) {
            let paths = &graph[&edge[0]][&edge[1]];
            text += &format!("    {} (1 of {})\n", paths[0], paths.len());
        }
        found.push(text);
        // The edge with the fewest paths is most likely the one that runs backwards.
        let weakest = circle.windows(2).min_by_key(|edge| graph[&edge[0]][&edge[1]].len()).unwrap();
        graph.get_mut(&weakest[0]).unwrap().remove(&weakest[1]);
    }
    found
}

/// Edges join only the nodes of one folder, so one graph serves for all folders.
fn graph(modules: &Crate) -> Graph {
    let mut graph = Graph::new();
    for (from, module) in &modules.0 {
        for path in &module.paths {
            let Some(to) = modules.home(from, path).filter(|to| to != from) else { continue };
            let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            let node = |module: &[String]| match module.get(..=shared) {
                Some(child) => child.join("::"),
                None => [module, &["self".to_owned()]].concat().join("::"),
            };
            let edge = graph.entry(node(from)).or_default().entry(node(&to)).or_default();
            edge.push(cite(&module.file, path));
        }
    }
    graph
}

/// The shortest way from a node to itself, with that node at both ends.
fn way_back(graph: &Graph, start: &str) -> Option<Vec<String>> {
    let mut ways = VecDeque::from([vec![start.to_owned()]]);
    let mut seen = Vec::new();
    while let Some(way) = ways.pop_front() {
        for next in graph.get(way.last()?).into_iter().flat_map(BTreeMap::keys) {
            let longer = [&way[..], std::slice::from_ref(next)].concat();
            if next == start {
                return Some(longer);
            }
            if !seen.contains(&next) {
                seen.push(next);
                ways.push_back(longer);
            }
        }
    }
    None
}

fn cite(file: &Path, path: &[String]) -> String {
    format!("{}: {}", file.strip_prefix(checkout()).unwrap_or(file).display(), path.join("::"))
}
