//! Arguments and results against their JSON Schemas.

mod coerce;
mod shape;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{PatternOptions, ValidationError, Validator};
use serde_json::Value;
pub(crate) use shape::Shape;
use tollgate_policy::{Code, Error, Result, Schema, wording};

/// A schema's validator, compiled when it is first needed.
#[derive(Default)]
pub(crate) struct Check {
    validator: OnceLock<Result<Validator>>,
    has_marks: OnceLock<bool>,
}

impl Check {
    /// Gives the value the types that the schema wants, where nothing is lost by it, and checks it.
    pub(crate) fn admit(&self, schema: &Schema, value: &mut Value) -> Result<()> {
        Shape::of(schema).walk(value, &mut |value, shape, _| {
            coerce::coerce(value, shape);
            Ok(())
        })?;
        self.verify(schema, value)
    }

    /// False if the schema has neither keyword by which a path or a secret is marked.
    pub(crate) fn has_marks(&self, schema: &Schema) -> bool {
        *self.has_marks.get_or_init(|| {
            let text = schema.value().to_string();
            text.contains("\"format\"") || text.contains("\"writeOnly\"")
        })
    }

    /// Checks the value as it is. The error names the field.
    pub(crate) fn verify(&self, schema: &Schema, value: &Value) -> Result<()> {
        let validator = self
            .validator
            .get_or_init(|| compile(schema))
            .as_ref()
            .map_err(Error::clone)?;
        if validator.is_valid(value) {
            return Ok(());
        }
        let errors: Vec<_> = validator.iter_errors(value).collect();
        Err(most_telling(&errors).map_or_else(
            || Error::new(Code::BadArguments, "the arguments are wrong"),
            |error| named(error, schema),
        ))
    }
}

/// Patterns run in linear time, since a plugin supplies them and they run outside its deadline.
pub(crate) fn compile(schema: &Schema) -> Result<Validator> {
    let options = jsonschema::draft202012::options()
        .offline()
        .with_pattern_options(PatternOptions::regex());
    options.build(schema.value()).map_err(|cause| {
        let cause = cause.to_string();
        Error::new(
            Code::BadManifest,
            format!(
                "a schema of the plugin is invalid: {}",
                wording::clipped(&cause, 500)
            ),
        )
    })
}

/// A copy of the value with each secret hidden, if it has one: a secret's schema has `writeOnly`, or
/// the format `password`.
pub(crate) fn masked(schema: &Schema, value: &mut Value) -> Result<Option<Value>> {
    let is_secret =
        |shape: &Shape<'_>| shape.has("writeOnly", &true.into()) || shape.has_format("password");
    let mut has_secret = false;
    Shape::of(schema).walk(value, &mut |_, shape, _| {
        has_secret |= is_secret(shape);
        Ok(())
    })?;
    let mut masked = has_secret.then(|| value.clone());
    if let Some(masked) = &mut masked {
        Shape::of(schema).walk(masked, &mut |value, shape, _| {
            if is_secret(shape) {
                *value = "(masked)".into();
            }
            Ok(())
        })?;
    }
    Ok(masked)
}

/// The deepest error, and of those an unknown name first: it is often why another is missing.
fn most_telling<'a>(
    errors: impl IntoIterator<Item = &'a ValidationError<'a>>,
) -> Option<&'a ValidationError<'a>> {
    let within = |error: &'a ValidationError<'a>| match error.kind() {
        ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context } => {
            most_telling(context.iter().flatten()).unwrap_or(error)
        }
        _ => error,
    };
    errors.into_iter().map(within).min_by_key(|error| {
        let rank = match error.kind() {
            ValidationErrorKind::AdditionalProperties { .. } => 0,
            ValidationErrorKind::Type { .. } => 2,
            _ => 1,
        };
        (
            std::cmp::Reverse(error.instance_path().segments().count()),
            rank,
        )
    })
}

fn named(error: &ValidationError<'_>, schema: &Schema) -> Error {
    let mut path: Vec<String> = error
        .instance_path()
        .segments()
        .map(|segment| segment.to_string())
        .collect();
    let shape = path
        .iter()
        .fold(Shape::of(schema), |shape, segment| shape.at(segment));
    let unknown = match error.kind() {
        ValidationErrorKind::AdditionalProperties { unexpected } => unexpected.first(),
        _ => None,
    };
    let problem = if let Some(unknown) = unknown {
        path.push(wording::clipped(unknown, 100).into_owned());
        let known = shape.property_names();
        match wording::suggestion(unknown, &known) {
            hint if !hint.is_empty() => format!("is not known.{hint}"),
            _ if known.is_empty() => "is not known, and none is taken".to_owned(),
            _ => format!("is not known. The known ones: {}", wording::listed(known)),
        }
    } else if let ValidationErrorKind::Required { property } = error.kind() {
        path.extend(property.as_str().map(str::to_owned));
        "is required".to_owned()
    } else if let Some(choices) = shape.choices() {
        format!("must be one of: {}", wording::listed(choices))
    } else {
        // The value is left out: it may be a secret, or megabytes long.
        error.masked_with("it").to_string()
    };
    let field = if path.is_empty() {
        "arguments".to_owned()
    } else {
        path.join(".")
    };
    Error::bad_argument(&field, wording::clipped(&problem, 2000))
}

/// Types and checks arguments as the gate does an action's, for a front's own requests.
pub fn admit_arguments(schema: &Schema, arguments: &mut Value) -> Result<()> {
    Check::default().admit(schema, arguments)
}
