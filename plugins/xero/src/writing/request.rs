//! The requests that change Xero, their idempotency keys, and what came of each record.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tollgate_sdk::http::Request;
use tollgate_sdk::{Result, Step, context};

use crate::api::{self, MOST_SENDINGS, VALIDATION_FAILED, Xero};
use crate::model::{Kind, Record, Resource, items};

/// Xero's advice for one request.
const LARGEST_BATCH: usize = 50;
const PARENT: &str = "TrackingCategoryID";

pub const REPLAY_ADVICE: &str = "For six minutes Xero gives the same answer to the same request; \
    if you mend the cause in Xero, call again with fresh_key=true.";

/// What an idempotency key rests on, beside the organisation and the request itself.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    /// These facts, so that a retry in a new plan has the same key.
    Repeatable(&'a str),
    /// The plan's seed, so that Xero replays no earlier answer.
    Fresh,
}

pub enum Outcome {
    Saved(Record),
    /// With Xero's reasons.
    Refused(String),
}

pub struct Write {
    resource: Resource,
    request: Request,
    /// How many records it carries.
    pub count: usize,
}

impl Write {
    /// Uses PUT, which never changes a record that exists.
    pub fn creating(
        xero: &Xero,
        resource: Resource,
        records: &[Record],
        key: Key<'_>,
    ) -> Result<Vec<Write>> {
        let is_bare = matches!(resource.collection, "Accounts" | "TrackingCategories");
        let is_single = is_bare || matches!(resource.kind, Kind::TaxRate | Kind::ContactGroup);
        let batches = records.chunks(if is_single { 1 } else { LARGEST_BATCH });
        let writes = batches.enumerate().map(|(number, batch)| {
            let mut request = xero.request("PUT", &path(&resource, &batch[0]));
            if !is_single {
                request = request.query("summarizeErrors", "false");
            }
            let body = match is_bare {
                true => bare(&batch[0]),
                false => json!({ resource.collection: batch }),
            };
            let earlier = records.chunks(batch.len()).take(number);
            let repeats = earlier.filter(|earlier| *earlier == batch).count();
            Write::new(resource, request, &body, batch.len(), (key, repeats))
        });
        writes.collect()
    }

    /// An update can be made twice with no harm, so each plan has a key of its own.
    pub fn updating(
        xero: &Xero,
        resource: Resource,
        of: &Record,
        fields: &Record,
    ) -> Result<Write> {
        let (id, mut named) = (of.text(resource.id), fields.clone());
        named.set(resource.id, id);
        let path = match resource.kind {
            Kind::TaxRate => path(&resource, of),
            _ => format!(
                "{}/{}",
                path(&resource, of),
                tollgate_sdk::http::encoded(id)
            ),
        };
        let body = match resource.kind {
            Kind::Payment | Kind::TrackingCategory | Kind::TrackingOption => bare(fields),
            _ => json!({ resource.collection: [named] }),
        };
        let request = xero.request("POST", &path);
        Write::new(resource, request, &body, 1, (Key::Fresh, 0))
    }

    fn new(
        resource: Resource,
        mut request: Request,
        body: &Value,
        count: usize,
        (key, repeats): (Key<'_>, usize),
    ) -> Result<Write> {
        if resource.has_unit_prices() {
            request = request.query("unitdp", "4");
        }
        let basis = match key {
            Key::Repeatable(facts) => json!(facts),
            Key::Fresh => json!(context::seed()),
        };
        let headers = Vec::from_iter(request.headers());
        let digest =
            Sha256::digest(json!([request.url(), headers, body, basis, repeats]).to_string());
        let key = String::from_iter(digest[..16].iter().map(|byte| format!("{byte:02x}")));
        Ok(Write {
            resource,
            request: request.header("idempotency-key", key).json(body)?,
            count,
        })
    }

    /// It is sent again only if Xero turned it away for its rate.
    pub fn step(&self) -> Step {
        Step::http(&self.request).at_most(MOST_SENDINGS)
    }

    /// An outcome for each record, in order.
    pub fn send(&self, xero: &Xero) -> Result<Vec<Outcome>> {
        let mut reply = match xero.send(&self.request, self.resource.scope) {
            Err(error) if error.code.as_str() == VALIDATION_FAILED => {
                let refusals = (0..self.count).map(|_| Outcome::Refused(error.message.clone()));
                return Ok(refusals.collect());
            }
            reply => reply?,
        };
        let collection = match self.resource.kind {
            Kind::TrackingOption => "Options",
            _ => self.resource.collection,
        };
        match api::records(&mut reply, collection) {
            Ok(records) if records.len() == self.count => {
                Ok(records.into_iter().map(Outcome::of).collect())
            }
            _ => Err(api::outcome_unknown(
                "Xero's reply does not account for each record",
            )),
        }
    }
}

impl Outcome {
    fn of(mut record: Record) -> Outcome {
        let status = record.0.shift_remove("StatusAttributeString");
        let errors = items(record.field("ValidationErrors"));
        let reasons = Vec::from_iter(errors.filter_map(|error| error["Message"].as_str()));
        match (reasons.is_empty(), status.is_some_and(|it| it == "ERROR")) {
            (true, false) => Outcome::Saved(record),
            (true, true) => Outcome::Refused("Xero gave no reason".to_owned()),
            (false, _) => Outcome::Refused(reasons.join("; ")),
        }
    }
}

fn path(resource: &Resource, record: &Record) -> String {
    match resource.kind {
        Kind::TrackingOption => format!("TrackingCategories/{}/Options", record.text(PARENT)),
        _ => resource.collection.to_owned(),
    }
}

/// The body for the endpoints that take one record with no list around it.
fn bare(record: &Record) -> Value {
    let mut fields = record.0.clone();
    fields.shift_remove(PARENT);
    fields.into()
}
