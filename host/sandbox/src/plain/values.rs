//! WIT values as JSON: each type's schema, and the way there and back.
//!
//! A variant or result is an object with one member, named after its case. An option is null or its
//! value, which is `{"some":VALUE}` where it is itself an option.

use serde_json::{Map, Value, json};
use wasmtime::component::{Type, Val};

/// JSON has no such numbers, so they travel as these strings.
const NOT_FINITE: [&str; 3] = ["NaN", "inf", "-inf"];

/// A WIT name as an action's, argument's or field's name.
pub(super) fn identifier(name: &str) -> String {
    name.replace('-', "_")
}

pub(super) fn record_schema<'a>(fields: impl Iterator<Item = (&'a str, Type)>) -> Option<Value> {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for (name, kind) in fields {
        properties.insert(identifier(name), schema(&kind)?);
        required.extend((!matches!(kind, Type::Option(_))).then(|| identifier(name)));
    }
    Some(
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false }),
    )
}

pub(super) fn payload_schema(kind: Option<Type>) -> Option<Value> {
    kind.map_or(Some(json!({ "type": "null" })), |kind| schema(&kind))
}

fn case_schema(name: &str, payload: Option<Type>) -> Option<Value> {
    let properties = json!({ name: payload_schema(payload)? });
    Some(
        json!({ "type": "object", "properties": properties, "required": [name], "additionalProperties": false }),
    )
}

fn cases_schema<'a>(cases: impl IntoIterator<Item = (&'a str, Option<Type>)>) -> Option<Value> {
    let named = |(name, payload)| Some((name, case_schema(name, payload)?));
    let (names, schemas): (Vec<_>, Vec<_>) = cases.into_iter().map(named).collect::<Option<_>>()?;
    let description = format!("An object with one of these members: {}.", names.join(", "));
    Some(json!({ "description": description, "anyOf": schemas }))
}

fn schema(kind: &Type) -> Option<Value> {
    let integer =
        |least: i64, most: u64| json!({ "type": "integer", "minimum": least, "maximum": most });
    let signed = |bits: u32| integer(i64::MIN >> (64 - bits), u64::MAX >> (65 - bits));
    let unsigned = |bits: u32| integer(0, u64::MAX >> (64 - bits));
    let one_of = |cases: Vec<Option<Value>>| {
        Some(json!({ "anyOf": cases.into_iter().collect::<Option<Vec<_>>>()? }))
    };
    Some(match kind {
        Type::Bool => json!({ "type": "boolean" }),
        Type::S8 => signed(8),
        Type::S16 => signed(16),
        Type::S32 => signed(32),
        Type::S64 => signed(64),
        Type::U8 => unsigned(8),
        Type::U16 => unsigned(16),
        Type::U32 => unsigned(32),
        Type::U64 => unsigned(64),
        Type::Float32 | Type::Float64 => {
            json!({ "anyOf": [{ "type": "number" }, { "type": "string", "enum": NOT_FINITE }] })
        }
        Type::Char => json!({ "type": "string", "minLength": 1, "maxLength": 1 }),
        Type::String => json!({ "type": "string" }),
        Type::List(list) => json!({ "type": "array", "items": schema(&list.ty())? }),
        Type::Record(record) => record_schema(record.fields().map(|field| (field.name, field.ty)))?,
        Type::Tuple(tuple) => {
            let items = tuple
                .types()
                .map(|kind| schema(&kind))
                .collect::<Option<Vec<_>>>()?;
            let count = items.len();
            json!({ "type": "array", "prefixItems": items, "items": {}, "minItems": count, "maxItems": count })
        }
        Type::Variant(variant) => cases_schema(variant.cases().map(|it| (it.name, it.ty)))?,
        Type::Enum(names) => json!({ "type": "string", "enum": names.names().collect::<Vec<_>>() }),
        Type::Option(option) => match option.ty() {
            inner @ Type::Option(_) => {
                one_of(vec![case_schema("some", Some(inner)), payload_schema(None)])?
            }
            inner => one_of(vec![schema(&inner), payload_schema(None)])?,
        },
        Type::Result(result) => cases_schema([("ok", result.ok()), ("err", result.err())])?,
        Type::Flags(flags) => {
            let names: Vec<_> = flags.names().collect();
            json!({ "type": "array", "items": { "type": "string", "enum": names }, "uniqueItems": true })
        }
        // Handles can't outlive a call's instance, and the other types are not in WASI 0.2.
        _ => return None,
    })
}

pub(super) fn from_json(kind: &Type, json: &Value) -> Option<Val> {
    // A schema takes 5.0 for an integer, so this must too.
    let exact = || {
        json.as_f64()
            .filter(|float| float.fract() == 0.0 && float.abs() < 9e15)
    };
    let integer = || {
        json.as_number()?
            .as_i128()
            .or_else(|| Some(exact()? as i128))
    };
    let float = || json.as_f64().or_else(|| json.as_str()?.parse().ok());
    let case = || {
        json.as_object()?
            .iter()
            .next()
            .map(|(name, payload)| (name.as_str(), payload))
    };
    let payload = |kind: Option<Type>, json| {
        kind.map_or(Some(None), |kind| {
            Some(Some(Box::new(from_json(&kind, json)?)))
        })
    };
    Some(match kind {
        Type::Bool => Val::Bool(json.as_bool()?),
        Type::S8 => Val::S8(integer()?.try_into().ok()?),
        Type::S16 => Val::S16(integer()?.try_into().ok()?),
        Type::S32 => Val::S32(integer()?.try_into().ok()?),
        Type::S64 => Val::S64(integer()?.try_into().ok()?),
        Type::U8 => Val::U8(integer()?.try_into().ok()?),
        Type::U16 => Val::U16(integer()?.try_into().ok()?),
        Type::U32 => Val::U32(integer()?.try_into().ok()?),
        Type::U64 => Val::U64(integer()?.try_into().ok()?),
        Type::Float32 => Val::Float32(
            float()
                .map(|wide| wide as f32)
                .filter(|it| it.is_finite() || json.is_string())?,
        ),
        Type::Float64 => Val::Float64(float()?),
        Type::Char => Val::Char(json.as_str()?.parse().ok()?),
        Type::String => Val::String(json.as_str()?.to_owned()),
        Type::List(list) => {
            let kind = list.ty();
            Val::List(
                json.as_array()?
                    .iter()
                    .map(|item| from_json(&kind, item))
                    .collect::<Option<_>>()?,
            )
        }
        Type::Record(record) => {
            let field = |name: &str, kind| {
                Some((name.to_owned(), from_json(&kind, &json[identifier(name)])?))
            };
            Val::Record(
                record
                    .fields()
                    .map(|it| field(it.name, it.ty))
                    .collect::<Option<_>>()?,
            )
        }
        Type::Tuple(tuple) => {
            let items = tuple.types().zip(json.as_array()?);
            Val::Tuple(
                items
                    .map(|(kind, item)| from_json(&kind, item))
                    .collect::<Option<_>>()?,
            )
        }
        Type::Variant(variant) => {
            let (name, json) = case()?;
            Val::Variant(
                name.to_owned(),
                payload(variant.cases().find(|case| case.name == name)?.ty, json)?,
            )
        }
        Type::Enum(_) => Val::Enum(json.as_str()?.to_owned()),
        Type::Option(_) if json.is_null() => Val::Option(None),
        Type::Option(option) => match option.ty() {
            inner @ Type::Option(_) => Val::Option(payload(Some(inner), json.get("some")?)?),
            inner => Val::Option(payload(Some(inner), json)?),
        },
        Type::Result(result) => match case()? {
            ("ok", json) => Val::Result(Ok(payload(result.ok(), json)?)),
            (_, json) => Val::Result(Err(payload(result.err(), json)?)),
        },
        Type::Flags(_) => {
            let names = json
                .as_array()?
                .iter()
                .map(|name| name.as_str().map(str::to_owned));
            Val::Flags(names.collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

/// No more than the length of the value's JSON. A list of bytes takes many times its size as a
/// JSON tree, so one that is too long is refused before it is converted.
pub(super) fn least_json_bytes(value: &Val) -> usize {
    match value {
        Val::String(text) => text.len(),
        Val::List(items) | Val::Tuple(items) => {
            items.len() + items.iter().map(least_json_bytes).sum::<usize>()
        }
        Val::Record(fields) => fields.iter().map(|it| least_json_bytes(&it.1)).sum(),
        Val::Variant(_, inner) | Val::Option(inner) | Val::Result(Ok(inner) | Err(inner)) => {
            inner.as_deref().map_or(1, least_json_bytes)
        }
        _ => 1,
    }
}

pub(super) fn to_json(value: Val) -> Value {
    let payload = |value: Option<Box<Val>>| value.map_or(Value::Null, |value| to_json(*value));
    let float = |float: f64| {
        if float.is_finite() {
            float.into()
        } else {
            Value::from(float.to_string())
        }
    };
    match value {
        Val::Bool(value) => value.into(),
        Val::S8(value) => value.into(),
        Val::S16(value) => value.into(),
        Val::S32(value) => value.into(),
        Val::S64(value) => value.into(),
        Val::U8(value) => value.into(),
        Val::U16(value) => value.into(),
        Val::U32(value) => value.into(),
        Val::U64(value) => value.into(),
        // By way of its digits, so that 0.1 does not come back as 0.10000000149.
        Val::Float32(value) => float(value.to_string().parse().unwrap_or(f64::NAN)),
        Val::Float64(value) => float(value),
        Val::Char(value) => value.to_string().into(),
        Val::String(text) | Val::Enum(text) => text.into(),
        Val::List(items) | Val::Tuple(items) => items.into_iter().map(to_json).collect(),
        Val::Record(fields) => fields
            .into_iter()
            .map(|(name, value)| (identifier(&name), to_json(value)))
            .collect(),
        Val::Variant(name, value) => json!({ name: payload(value) }),
        Val::Option(Some(inner)) if matches!(*inner, Val::Option(_)) => {
            json!({ "some": to_json(*inner) })
        }
        Val::Option(value) => payload(value),
        Val::Result(Ok(value)) => json!({ "ok": payload(value) }),
        Val::Result(Err(value)) => json!({ "err": payload(value) }),
        Val::Flags(names) => names.into(),
        // No action is made of a function with any other type.
        _ => Value::Null,
    }
}
