//! YAML into [`Node`]s, within limits that the YAML library does not enforce.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::flat;
use super::node::Node;
use crate::diagnostic::Diagnostic;
use crate::limits::Limits;

/// How far aliases may grow the largest frontmatter allowed.
const EXPANSION: usize = 8;

pub(super) struct Parser<'l> {
    limits: &'l Limits,
    budget: usize,
    saw_number: bool,
    refusal: Option<Diagnostic>,
}

impl<'l> Parser<'l> {
    pub(super) fn new(yaml: &str, limits: &'l Limits) -> Result<Self, Diagnostic> {
        let budget = limits.frontmatter_bytes.saturating_mul(EXPANSION);
        let parser = Self { limits, budget, saw_number: false, refusal: None };
        if yaml.len() > limits.frontmatter_bytes {
            return Err(parser.too_large("the frontmatter is larger than", 1));
        }
        // The scanner's time is quadratic in nesting, and it runs before we see any depth.
        let brackets = yaml.bytes().filter(|byte| matches!(byte, b'[' | b'{')).count();
        if brackets > limits.frontmatter_depth.saturating_mul(64) {
            return Err(parser.too_deep());
        }
        Ok(parser)
    }

    /// The fields of a YAML map; `None` if the text is something else, or not YAML.
    pub(super) fn parse_map(
        &mut self,
        yaml: &str,
    ) -> Result<Option<Vec<(String, Node)>>, Diagnostic> {
        if let Some(fields) = flat::fields(yaml) {
            return self.check_depth(1).map(|()| Some(fields));
        }
        self.saw_number = false;
        let mut node = self.pass(yaml, None);
        if self.saw_number && node.is_some() {
            node = self.pass(yaml, node.as_ref());
        }
        match (self.refusal.take(), node) {
            (Some(refusal), _) => Err(refusal),
            (None, Some(Node::Map(fields))) => Ok(Some(fields)),
            (None, Some(Node::Null)) => Ok(Some(Vec::new())),
            (None, _) => Ok(None),
        }
    }

    pub(super) fn check_depth(&self, depth: usize) -> Result<(), Diagnostic> {
        if depth > self.limits.frontmatter_depth { Err(self.too_deep()) } else { Ok(()) }
    }

    fn pass(&mut self, yaml: &str, shape: Option<&Node>) -> Option<Node> {
        let seed = Seed { parser: self, shape, depth: 0 };
        let node = seed.deserialize(serde_yaml::Deserializer::from_str(yaml));
        // The library's own guard can trip before ours, and has no error kind to match on.
        if node.as_ref().is_err_and(|error| error.to_string().starts_with("repetition limit")) {
            self.refusal = Some(self.too_expanded());
        }
        node.ok()
    }

    fn too_expanded(&self) -> Diagnostic {
        self.too_large("the frontmatter's aliases expand past", EXPANSION)
    }

    fn too_large(&self, what: &str, factor: usize) -> Diagnostic {
        let bytes = self.limits.frontmatter_bytes.saturating_mul(factor);
        Diagnostic::error("limit", format!("{what} {bytes} bytes (limits.frontmatter-bytes)"))
    }

    fn too_deep(&self) -> Diagnostic {
        let depth = self.limits.frontmatter_depth;
        let message =
            format!("the frontmatter nests deeper than {depth} (limits.frontmatter-depth)");
        Diagnostic::error("limit", message)
    }

    fn spend<E: de::Error>(&mut self, bytes: usize, depth: usize) -> Result<(), E> {
        let left = self.budget.checked_sub(bytes + 1);
        self.budget = left.unwrap_or_default();
        self.refusal = match left {
            Some(_) => self.check_depth(depth).err(),
            None => Some(self.too_expanded()),
        };
        if self.refusal.is_some() { Err(E::custom("past a limit")) } else { Ok(()) }
    }
}

/// Reads one node. A number's spelling is only given to a reader that asks for a string, so a
/// second pass follows the `shape` that the first one found, and asks for one there.
struct Seed<'p, 'l> {
    parser: &'p mut Parser<'l>,
    shape: Option<&'p Node>,
    depth: usize,
}

impl<'l> Seed<'_, 'l> {
    fn child(&mut self, index: usize) -> Seed<'_, 'l> {
        let shape = self.shape.and_then(|shape| match shape {
            Node::List(items) => items.get(index),
            other => other.fields().get(index).map(|field| &field.1),
        });
        Seed { parser: self.parser, shape, depth: self.depth + 1 }
    }

    fn number<E>(self) -> Result<Node, E> {
        self.parser.saw_number = true;
        Ok(Node::Text(String::new()))
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_, '_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<Node, D::Error> {
        self.parser.spend(0, self.depth)?;
        match self.shape {
            Some(Node::Text(_)) => self.visit_str(&String::deserialize(yaml)?),
            _ => yaml.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Seed<'_, '_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("untagged YAML")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::Bool(value))
    }

    fn visit_i64<E>(self, _: i64) -> Result<Node, E> {
        self.number()
    }

    fn visit_u64<E>(self, _: u64) -> Result<Node, E> {
        self.number()
    }

    fn visit_i128<E>(self, _: i128) -> Result<Node, E> {
        self.number()
    }

    fn visit_u128<E>(self, _: u128) -> Result<Node, E> {
        self.number()
    }

    fn visit_f64<E>(self, _: f64) -> Result<Node, E> {
        self.number()
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        self.parser.spend(text.len(), self.depth)?;
        Ok(Node::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self.child(items.len()))? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Node, A::Error> {
        let mut fields = Vec::new();
        while let Some(key) = map.next_key::<String>()? {
            self.parser.spend(key.len(), self.depth)?;
            let value = map.next_value_seed(self.child(fields.len()))?;
            fields.push((key, value));
        }
        Ok(Node::Map(fields))
    }
}
