//! Listing, describing and renaming categories.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result, action};

use super::batch::corrections_note;
use crate::books::tally::Tally;
use crate::books::{Books, Chart, Edit, Facet, records};
use crate::model::{
    Category, CategoryKind, CategoryProfile, Decision, Effect, Part, Rule, Schedule, Span, words,
};

/// A category.
#[derive(Serialize, JsonSchema)]
pub struct CategoryView {
    /// Its name.
    category: Category,
    /// Only income and expenses make up the profit.
    kind: CategoryKind,
    /// Whether the kind is only inferred from the sign of its total.
    kind_inferred: bool,
    /// How many transactions it has.
    transactions: u64,
    /// The schedule that it is reported on.
    #[serde(skip_serializing_if = "Option::is_none")]
    schedule: Option<Schedule>,
    /// The line of the tax form.
    #[serde(skip_serializing_if = "Option::is_none")]
    tax_line: Option<String>,
}

impl CategoryView {
    fn of(chart: &Chart, tally: &Tally, profile: &CategoryProfile) -> CategoryView {
        CategoryView {
            category: profile.name.clone(),
            kind: chart.kind(&profile.name),
            kind_inferred: profile.stated_kind().is_none(),
            transactions: tally.count(&Facet::Category(profile.name.clone()), None),
            schedule: chart.schedule(&profile.name),
            tax_line: profile.tax_line.clone(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Categories {
    /// By name.
    categories: Vec<CategoryView>,
}

/// List the categories. ledgerr_tax.category_totals gives their totals.
#[action(effects(observe))]
pub fn list_categories() -> Result<Categories> {
    Books::open()?;
    let (chart, tally) = (Chart::read()?, Tally::overall()?);
    let views = chart
        .profiles()
        .map(|profile| CategoryView::of(&chart, &tally, profile));
    Ok(Categories {
        categories: views.collect(),
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct SetCategory {
    /// The category. A new name makes one.
    category: Category,
    /// Only income and expenses make up the profit.
    kind: Option<CategoryKind>,
    /// The United States schedule. Income and expenses are on ScheduleC by default.
    schedule: Option<Schedule>,
    /// The line of the tax form, in your words.
    tax_line: Option<String>,
}

fn refuse_unclassified(field: &str, category: &Category) -> Result<()> {
    match category.is_unclassified() {
        true => Err(Error::bad_argument(
            field,
            format!("{category} stands for no category"),
        )),
        false => Ok(()),
    }
}

/// Say whether a category is income, an expense or outside the profit, and where it is reported.
#[action(effects(record))]
pub fn set_category(given: SetCategory) -> Result<CategoryView> {
    refuse_unclassified("category", &given.category)?;
    if given.schedule == Some(Schedule::Fbar) {
        return Err(Error::bad_argument(
            "schedule",
            "Fbar lists accounts, not categories",
        ));
    }
    let mut edit = Edit::begin("category_set")?;
    let mut profile = Chart::read()?.profile(&given.category);
    profile.kind = given.kind.or(profile.kind);
    profile.schedule = given.schedule.or(profile.schedule);
    let line = given
        .tax_line
        .as_deref()
        .map(words::one_line)
        .or(profile.tax_line);
    profile.tax_line = line.filter(|line| !line.is_empty());
    edit.put(&profile)?;
    edit.finish(profile.name.to_string())?;
    Ok(CategoryView::of(
        &Chart::read()?,
        &Tally::overall()?,
        &profile,
    ))
}

#[derive(Deserialize, JsonSchema)]
pub struct Rename {
    /// The category.
    category: Category,
    /// Its new name. If that category exists, the two become one.
    rename_to: Category,
}

#[derive(Serialize, JsonSchema)]
pub struct Renamed {
    /// The name that it now has.
    category: Category,
    /// How many transactions were changed.
    changed: u64,
    /// What a person should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

/// Rename a category in its transactions and rules, or merge it into another.
#[action(effects(record), timeout_seconds = 600)]
pub fn rename_category(
    Rename {
        category,
        rename_to,
    }: Rename,
) -> Result<Renamed> {
    refuse_unclassified("rename_to", &rename_to)?;
    let (mut edit, chart) = (Edit::begin("category_renamed")?, Chart::read()?);
    let old = chart.known(&category)?;
    let new = match chart.knows(&rename_to) && rename_to.key() != category.key() {
        true => chart.profile(&rename_to),
        false => CategoryProfile {
            name: rename_to,
            ..old.clone()
        },
    };
    edit.remove(&old);
    edit.put(&new)?;
    crate::ontology::follow_category(&mut edit, &old.name, &new.name)?;
    for rule in records::all::<Rule>()?
        .into_iter()
        .filter(|rule| rule.category == old.name)
    {
        edit.put(&Rule {
            category: new.name.clone(),
            ..rule
        })?;
    }
    let (mut changed, mut corrections) = (0, 0);
    edit.revise(Span::ALL, |row| {
        let decision = row
            .decision
            .as_deref()
            .and_then(|decision| renamed(decision, &old.name, &new.name));
        changed += u64::from(decision.is_some());
        corrections += u64::from(decision.is_some() && row.posted.is_some());
        Ok(Vec::from_iter(
            decision.map(|decision| Effect::Classified(Some(decision))),
        ))
    })?;
    edit.finish(format!("{} to {}", old.name, new.name))?;
    Ok(Renamed {
        category: new.name,
        changed,
        notes: Vec::from_iter(corrections_note(corrections)),
    })
}

/// The decision with one category in place of another, if that changes it.
fn renamed(decision: &Decision, old: &Category, new: &Category) -> Option<Decision> {
    let parts = Part::merged(decision.parts.iter().map(|part| {
        Part {
            category: if part.category == *old {
                new
            } else {
                &part.category
            }
            .clone(),
            amount: part.amount,
        }
    }));
    (parts != decision.parts).then(|| Decision {
        parts,
        ..decision.clone()
    })
}
