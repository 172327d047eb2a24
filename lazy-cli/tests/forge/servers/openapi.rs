//! Holds GitHub's fake, and what lazy sends it, to GitHub's own description of its API.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use serde_json::{Value, json};

use super::http::{Request, Response};
use crate::common::tool;

/// Prints each request and reply that does not fit. A field or a parameter that is not described is
/// a fault too.
const VALIDATE: &str = r#"
    const [ajv, description, exchanges] = process.argv.slice(1);
    const load = (path) => JSON.parse(require("fs").readFileSync(path, "utf8"));
    const api = load(description);
    const resolve = (it) => it.$ref ? resolve(it.$ref.split("/").slice(1).reduce((at, key) => at[key], api)) : it;
    const strict = (given) => {
        const { nullable, example, format, discriminator, ...schema } = resolve(given);
        for (const key of ["allOf", "anyOf", "oneOf"]) schema[key] &&= schema[key].map(strict);
        if (schema.items) schema.items = strict(schema.items);
        if (typeof schema.additionalProperties === "object") schema.additionalProperties = strict(schema.additionalProperties);
        if (schema.properties) {
            schema.properties = Object.fromEntries(Object.entries(schema.properties).map(([key, it]) => [key, strict(it)]));
            schema.additionalProperties ??= false;
        }
        return nullable ? { anyOf: [{ type: "null" }, schema] } : schema;
    };
    const validator = new (require(ajv))({ strict: false, code: { optimize: false } });
    const compiled = new Map();
    const check = (what, holder, value) => {
        const schema = resolve(holder).content?.["application/json"]?.schema;
        if (!schema) return value === null || console.log(what, "has no body");
        const key = JSON.stringify(schema);
        if (!compiled.has(key)) compiled.set(key, validator.compile(strict(schema)));
        if (!compiled.get(key)(value)) console.log(what, JSON.stringify(compiled.get(key).errors));
    };
    for (const { method, path, template, query, request, status, reply } of load(exchanges)) {
        const [what, operation] = [`${method} ${path}`, api.paths[template]?.[method]];
        if (!operation) { console.log(what, "is no operation"); continue; }
        for (const [name, value] of Object.entries(query)) {
            const parameter = operation.parameters.map(resolve).find((it) => it.in === "query" && it.name === name);
            if (!parameter || parameter.schema.enum?.includes(value) === false) console.log(what, "takes no", name, value);
        }
        check(`the request ${what}`, operation.requestBody ?? {}, request);
        if (operation.responses[status]) check(`the reply to ${what}`, operation.responses[status], reply);
        else console.log(what, "never answers", status);
    }
"#;

pub struct Description {
    api: &'static Value,
    /// Node, Ajv and the description.
    tools: [PathBuf; 3],
    exchanges: Vec<Value>,
}

impl Description {
    pub fn load() -> Option<Self> {
        static API: OnceLock<Value> = OnceLock::new();
        let tools = [
            tool("GitHub", "node/bin/node")?,
            tool("GitHub", "npm/node_modules/ajv")?,
            tool("GitHub", "github-openapi/api.github.com.json")?,
        ];
        let api =
            API.get_or_init(|| serde_json::from_slice(&std::fs::read(&tools[2]).unwrap()).unwrap());
        let exchanges = Vec::new();
        Some(Self {
            api,
            tools,
            exchanges,
        })
    }

    fn resolve<'a>(&self, value: &'a Value) -> &'a Value {
        let target = value["$ref"]
            .as_str()
            .and_then(|it| self.api.pointer(&it[1..]));
        target.map_or(value, |target| self.resolve(target))
    }

    /// `given`, with a blank value for each field that `schema` requires and it lacks.
    fn filled(&self, schema: &Value, given: Option<&Value>) -> Value {
        let schema = self.resolve(schema);
        if let Some(first) = ["oneOf", "anyOf"].iter().find_map(|key| schema[key].get(0)) {
            return self.filled(first, given);
        }
        match (given, schema["type"].as_str()) {
            (None, _) if schema["nullable"] == true => Value::Null,
            (None, _) if schema["enum"].is_array() => schema["enum"][0].clone(),
            (None, Some("string")) => json!(""),
            (None, Some("integer" | "number")) => json!(0),
            (None, Some("boolean")) => json!(false),
            (None, Some("array")) => json!([]),
            (None, _) => self.filled(schema, Some(&json!({}))),
            (Some(Value::Array(items)), _) => items
                .iter()
                .map(|it| self.filled(&schema["items"], Some(it)))
                .collect(),
            (Some(Value::Object(fields)), _) => {
                let required = schema["required"].as_array().into_iter().flatten();
                let names = required
                    .filter_map(Value::as_str)
                    .chain(fields.keys().map(String::as_str));
                names
                    .map(|name| {
                        (
                            name,
                            self.filled(&schema["properties"][name], fields.get(name)),
                        )
                    })
                    .collect()
            }
            (Some(value), _) => value.clone(),
        }
    }

    /// Adds the required fields to a reply of the API, and keeps the exchange for [`Self::faults`].
    pub fn complete(&mut self, request: &Request, mut response: Response) -> Response {
        let Some(path) = request.path.strip_prefix("/api/v3") else {
            return response;
        };
        let fits = |template: &&String| {
            template.split('/').count() == path.split('/').count()
                && (template.split('/').zip(path.split('/')))
                    .all(|(a, b)| a == b || a.starts_with('{'))
        };
        let (paths, method) = (
            self.api["paths"].as_object().unwrap(),
            request.method.to_lowercase(),
        );
        let template = paths
            .keys()
            .filter(fits)
            .min_by_key(|it| it.matches('{').count());
        let mut reply: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        if let Some(template) = template.filter(|_| !reply.is_null()) {
            let described =
                self.resolve(&paths[template][&method]["responses"][response.status.to_string()]);
            reply = self.filled(
                &described["content"]["application/json"]["schema"],
                Some(&reply),
            );
            response.body = reply.to_string().into();
        }
        self.exchanges.push(json!({
            "method": method, "path": path, "template": template, "query": request.query(),
            "request": request.json(), "status": response.status, "reply": reply,
        }));
        response
    }

    /// A line for each request and reply so far that does not fit the description.
    pub fn faults(&self) -> String {
        if self.exchanges.is_empty() {
            return String::new();
        }
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(json!(self.exchanges).to_string().as_bytes())
            .unwrap();
        let mut node = Command::new(&self.tools[0]);
        let output = node
            .args(["-e", VALIDATE])
            .args(&self.tools[1..])
            .arg(file.path())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }
}

#[test]
fn what_the_description_lacks_is_a_fault() {
    let Some(mut description) = Description::load() else {
        return;
    };
    let request = Request {
        method: "PUT".into(),
        path: "/api/v3/repos/o/r/pulls/1/merge".into(),
        raw_query: "force=1".into(),
        headers: Default::default(),
        body: json!({ "head": "abc" }).to_string().into(),
    };
    description.complete(&request, Response::json(200, json!({ "merged": "yes" })));
    description.complete(&request, Response::json(418, json!({})));
    let faults = description.faults();
    for fault in [
        "takes no force",
        "\"additionalProperty\":\"head\"",
        "must be boolean",
        "never answers 418",
    ] {
        assert!(faults.contains(fault), "{fault}: {faults}");
    }
}
