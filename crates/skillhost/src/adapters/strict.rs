//! OpenAI's strict mode, in which a model cannot send arguments that break the schema.

use serde_json::{Value, json};

use super::wire::elements;
use crate::conversation::ToolDefinition;

/// A function as both OpenAI APIs define it: strict if its schema is sure to be accepted so.
pub(super) fn function(tool: &ToolDefinition) -> Value {
    let strict = strict(&tool.parameters);
    json!({
        "name": tool.name,
        "description": tool.description,
        "parameters": strict.as_ref().unwrap_or(&tool.parameters),
        "strict": strict.is_some(),
    })
}

/// Strict mode requires every property, so the optional ones become nullable.
fn strict(schema: &Value) -> Option<Value> {
    let keywords = ["type", "description", "properties", "required", "additionalProperties"];
    if schema["additionalProperties"] != false || !has_only(schema, &keywords) {
        return None;
    }
    let mut properties = schema["properties"].as_object()?.clone();
    for (name, property) in &mut properties {
        if !is_plain(property) {
            return None;
        }
        if !elements(&schema["required"]).any(|required| required == name) {
            property["type"] = json!([property["type"], "null"]);
            if let Some(Value::Array(choices)) = property.get_mut("enum") {
                choices.push(Value::Null);
            }
        }
    }
    let mut strict = schema.clone();
    // Whether a map keeps its keys in order depends on a feature of serde_json that the program
    // chooses. So the schema's own list gives the order, and the optional properties follow.
    let mut names: Vec<_> = properties.keys().cloned().collect();
    names.sort_by_key(|name| {
        elements(&schema["required"]).position(|required| required == name).unwrap_or(usize::MAX)
    });
    strict["required"] = names.into();
    strict["properties"] = properties.into();
    Some(strict)
}

fn is_plain(property: &Value) -> bool {
    has_only(property, &["type", "description", "enum", "items"])
        && match property["type"].as_str() {
            Some("string" | "integer" | "number" | "boolean") => true,
            Some("array") => is_plain(&property["items"]),
            _ => false,
        }
}

fn has_only(schema: &Value, keywords: &[&str]) -> bool {
    schema.as_object().is_some_and(|schema| schema.keys().all(|key| keywords.contains(&&**key)))
}
