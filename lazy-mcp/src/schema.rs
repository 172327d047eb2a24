//! A tool's input schema, in the plain form that every client passes on whole.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value};

/// The schema of `T`, with no references, so that [`crate::arguments`] can walk it too.
pub fn of<T: JsonSchema>() -> Map<String, Value> {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(tidy));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    let mut root = std::mem::take(schema.ensure_object());
    root.retain(|key, _| !matches!(key.as_str(), "$schema" | "title" | "description"));
    root.entry("properties")
        .or_insert_with(|| Map::new().into());
    root
}

fn tidy(schema: &mut Schema) {
    // One client warns about a format such as `uint` at every call.
    schema.remove("format");
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}
