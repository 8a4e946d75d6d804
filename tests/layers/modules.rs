//! Reads a crate's modules from its source, and finds where a path leads.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree, Visibility};

/// The segments of a path. A module is known by its path from the crate's root.
pub type Segments = Vec<String>;

#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    /// Every path in its code, tests aside. A re-export is not code: it only passes a name on.
    pub paths: BTreeSet<Segments>,
    defined: BTreeSet<String>,
    imports: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
}

#[derive(Default)]
pub struct Crate(pub BTreeMap<Segments, Module>);

enum Target {
    Module(Segments),
    ItemOf(Segments),
}

impl Crate {
    /// `root` is its `lib.rs` or `main.rs`.
    pub fn read(root: &Path) -> Self {
        let mut modules = Self::default();
        modules.add(Vec::new(), root, root.parent().unwrap(), &parse(root));
        modules
    }

    fn add(&mut self, name: Segments, file: &Path, folder: &Path, items: &[Item]) {
        let mut module = Module { file: file.to_owned(), ..Module::default() };
        for item in items {
            let (attributes, defined) = header(item);
            if is_test(attributes) {
                continue;
            }
            let Item::Mod(child) = item else {
                module.defined.extend(defined.map(ToString::to_string));
                module.visit_item(item);
                continue;
            };
            let (name, folder) = (join(&name, &child.ident), folder.join(child.ident.to_string()));
            if let Some((_, items)) = &child.content {
                self.add(name, file, &folder, items);
            } else {
                let flat = folder.with_extension("rs");
                let file = if flat.exists() { flat } else { folder.join("mod.rs") };
                self.add(name, &file, &folder, &parse(&file));
            }
        }
        self.0.insert(name, module);
    }

    /// The module that defines the item, if `path` names one of this crate's.
    pub fn home(&self, from: &[String], path: &[String]) -> Option<Segments> {
        match self.resolve(from, path, 0)? {
            Target::ItemOf(module) => Some(module),
            Target::Module(_) => None,
        }
    }

    /// Whether `path` climbs to the crate's root and takes something other than a module from it.
    pub fn passes_root(&self, from: &[String], path: &[String]) -> bool {
        let climb = path.iter().take_while(|name| *name == "crate" || *name == "super").count();
        let at_root = climb > 0 && (path[0] == "crate" || climb == from.len());
        let takes_item = path.get(climb).is_some_and(|name| !self.0.contains_key(&join(&[], name)));
        !from.is_empty() && at_root && takes_item
    }

    fn resolve(&self, from: &[String], path: &[String], depth: usize) -> Option<Target> {
        let mut module = from.to_vec();
        for name in path {
            match self.look_up(&module, name, depth)? {
                Target::Module(next) => module = next,
                item => return Some(item),
            }
        }
        Some(Target::Module(module))
    }

    fn look_up(&self, within: &[String], name: &str, depth: usize) -> Option<Target> {
        let (module, child) = (&self.0[within], join(within, name));
        match name {
            "crate" => Some(Target::Module(Vec::new())),
            "self" => Some(Target::Module(within.to_vec())),
            "super" => Some(Target::Module(within.split_last()?.1.to_vec())),
            _ if self.0.contains_key(&child) => Some(Target::Module(child)),
            _ if module.defined.contains(name) => Some(Target::ItemOf(within.to_vec())),
            // An import of another crate, such as `use url::*`, is looked up through itself forever.
            _ if depth > 6 => None,
            _ => match module.imports.get(name) {
                Some(path) => self.resolve(within, path, depth + 1),
                None => (module.globs.iter().filter(|glob| glob[0] != name))
                    .find_map(|glob| self.resolve(within, &join(glob, name), depth + 1)),
            },
        }
    }
}

impl Module {
    fn import(&mut self, prefix: &[String], tree: &UseTree, is_code: bool) {
        let (original, alias) = match tree {
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
            UseTree::Glob(_) => return self.globs.push(prefix.to_vec()),
            UseTree::Path(step) => {
                return self.import(&join(prefix, &step.ident), &step.tree, is_code);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(prefix, tree, is_code));
            }
        };
        let path = if original == "self" { prefix.to_vec() } else { join(prefix, original) };
        self.imports.insert(alias.unwrap_or_else(|| path.last().unwrap().clone()), path.clone());
        if is_code {
            self.paths.insert(path);
        }
    }

    /// A macro's arguments have no syntax tree, so any run of `name::name` there counts as a path.
    fn scan(&mut self, tokens: TokenStream) {
        let (mut path, mut punctuation) = (Vec::new(), String::new());
        for token in tokens {
            match token {
                TokenTree::Punct(mark) => punctuation.push(mark.as_char()),
                TokenTree::Group(group) => self.scan(group.stream()),
                TokenTree::Literal(_) => punctuation.clear(),
                TokenTree::Ident(name) => {
                    if punctuation != "::" {
                        self.paths.insert(std::mem::take(&mut path));
                    }
                    // A field, a method or a macro's variable is no path of this module's.
                    if punctuation == "." || punctuation.ends_with('$') {
                        path.push(String::new());
                    }
                    path.push(name.to_string());
                    punctuation.clear();
                }
            }
        }
        self.paths.insert(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(&[], &item.tree, matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.scan(call.tokens.clone());
    }

    fn visit_attribute(&mut self, _: &Attribute) {}

    fn visit_visibility(&mut self, _: &Visibility) {}
}

/// An item's attributes, and the name that it defines.
fn header(item: &Item) -> (&[Attribute], Option<&syn::Ident>) {
    match item {
        Item::Const(item) => (&item.attrs, Some(&item.ident)),
        Item::Enum(item) => (&item.attrs, Some(&item.ident)),
        Item::Fn(item) => (&item.attrs, Some(&item.sig.ident)),
        Item::Impl(item) => (&item.attrs, None),
        Item::Macro(item) => (&item.attrs, item.ident.as_ref()),
        Item::Mod(item) => (&item.attrs, None),
        Item::Static(item) => (&item.attrs, Some(&item.ident)),
        Item::Struct(item) => (&item.attrs, Some(&item.ident)),
        Item::Trait(item) => (&item.attrs, Some(&item.ident)),
        Item::Type(item) => (&item.attrs, Some(&item.ident)),
        Item::Union(item) => (&item.attrs, Some(&item.ident)),
        Item::Use(item) => (&item.attrs, None),
        _ => (&[], None),
    }
}

fn is_test(attributes: &[Attribute]) -> bool {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    let mut conditions = lists.filter(|list| list.path.is_ident("cfg"));
    conditions.any(|list| {
        let condition = list.tokens.to_string().replace(' ', "");
        condition == "test" || condition.starts_with("all(test,")
    })
}

fn parse(file: &Path) -> Vec<Item> {
    let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{file:?}: {error}"));
    syn::parse_file(&text).unwrap_or_else(|error| panic!("{file:?}: {error}")).items
}

fn join(path: &[String], name: impl ToString) -> Segments {
    [path, &[name.to_string()]].concat()
}
