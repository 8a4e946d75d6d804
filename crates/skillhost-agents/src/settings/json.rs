//! JSON, with comments.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use super::document::{Document, Malformed};
use super::entry::{Entry, Kind, Step};

/// Comments, and nothing else that no agent reads. A missing comma is a mistake to report.
const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn parse(text: &str) -> Result<Box<dyn Document>, Malformed> {
    let root = CstRootNode::parse(text, &DIALECT).map_err(|error| Malformed {
        line: Some(error.line_display()),
        problem: format!("not valid JSON: {}", error.kind()),
    })?;
    if root.value().is_some() && root.object_value().is_none() {
        return Err(Malformed { line: None, problem: "the settings are not a JSON object".into() });
    }
    Ok(Box::new(root))
}

impl Document for CstRootNode {
    fn value(&self) -> Value {
        self.to_serde_value().unwrap_or_default()
    }

    fn insert(&mut self, entry: &Entry) -> Option<()> {
        let (last, above) = entry.at.split_last()?;
        let empty_map = || CstInputValue::Object(Vec::new());
        let mut map = self.object_value_or_create()?;
        for key in above {
            map = value_or(&map, key, empty_map())?.as_object()?;
        }
        let value = input(&entry.value);
        if let Kind::Key(key) = &entry.kind {
            value_or(&map, last, empty_map())?.as_object()?.append(key, value);
        } else {
            value_or(&map, last, CstInputValue::Array(Vec::new()))?.as_array()?.append(value);
        }
        Some(())
    }

    fn remove(&mut self, path: &[Step]) -> Option<()> {
        match path.split_last()? {
            (Step::Key(key), above) => property(&node(self, above)?.as_object()?, key)?.remove(),
            (Step::Index(_), _) => node(self, path)?.remove(),
        }
        Some(())
    }

    fn has_comment(&self, path: &[Step]) -> bool {
        node(self, path).is_some_and(|node| node.children().iter().any(CstNode::is_comment))
    }
}

fn node(root: &CstRootNode, path: &[Step]) -> Option<CstNode> {
    path.iter().try_fold(root.value()?, |node, step| match step {
        Step::Key(key) => property(&node.as_object()?, key)?.value(),
        Step::Index(index) => node.as_array()?.elements().into_iter().nth(*index),
    })
}

/// Of two properties with one name, agents obey the last.
fn property(map: &CstObject, key: &str) -> Option<CstObjectProp> {
    map.properties().into_iter().rfind(|property| property.decoded_name().as_deref() == Some(key))
}

fn value_or(map: &CstObject, key: &str, empty: CstInputValue) -> Option<CstNode> {
    property(map, key).unwrap_or_else(|| map.append(key, empty)).value()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(map) => CstInputValue::Object(
            map.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
