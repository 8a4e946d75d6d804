//! The tools through which a model uses a sandbox. A conversation has them only if it asks.

#[cfg(feature = "registry")]
mod prepared;
#[cfg(feature = "registry")]
mod register;
mod run;

use serde_json::{Value, json};

fn schema(properties: Value, required: &str) -> Value {
    let mut schema = json!({"type": "object", "properties": {}, "required": [required]});
    schema["properties"] = properties;
    schema["additionalProperties"] = false.into();
    schema
}
