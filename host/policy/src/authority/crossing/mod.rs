//! Every operation, crossed with every class, granted and not, planned and not.
//!
//! A [`Sample`] states what an operation needs in its own words, and takes none of that from the
//! operation. [`completeness`] fails for an operation or a function of the contract that has none.

mod completeness;
mod devices;
mod samples;

use serde_json::{Value, json};

use crate::content::Content;
use crate::operation::Operation;
use crate::{
    Address, ArtifactId, Authority, Capability, Code, Effect, Effects, Grant, Phase, Result, Spent,
    Step,
};

/// Lists a sample for each variant of an enum, and fails to compile if one is left out.
macro_rules! every {
    ($kind:ident: $($variant:ident $(($($item:tt)*))? $({$($field:tt)*})? => $sample:expr),+ $(,)?) => {{
        let _is_exhaustive = |it: &$kind| match it { $($kind::$variant { .. } => ()),+ };
        [$(($kind::$variant $(($($item)*))? $({$($field)*})?, $sample)),+]
    }};
}
use every;

/// Each class, and whether its operations need a plan.
fn classes() -> [(Effect, bool); 11] {
    every! { Effect:
        Observe => false, Record => false, Capture => false, Act => false,
        Write => true, Commit => true, Lifecycle => true, Setting => true,
        Forward => true, Shell => true, Root => true,
    }
}

/// What the operator must have opened.
#[derive(Clone, Debug, PartialEq)]
enum Opening {
    Nothing,
    Grant(Grant),
    Artifact(ArtifactId),
}

/// What an approver must have agreed to.
#[derive(Clone, Debug, PartialEq)]
enum Approval {
    Nothing,
    /// This step of the plugin's, or "anything".
    Step(Step),
    /// "Anything", since no narrower step can bind it.
    Anything,
    /// This step, which the host makes when it meets the operation.
    Risk(Step),
    /// This step, which the host makes for an output path.
    Save(Step),
}

type Decide = dyn Fn(&Authority, &Spent) -> Result<(&'static str, Option<usize>)>;

/// One operation, and all that it needs.
struct Sample {
    name: &'static str,
    type_name: &'static str,
    class: Option<Effect>,
    capability: Option<Capability>,
    /// Whether the manifest's `wants` must name its target.
    must_be_wanted: bool,
    opening: Opening,
    approval: Approval,
    decide: Box<Decide>,
}

impl Sample {
    fn new<Asked: Operation>(
        name: &'static str,
        class: impl Into<Option<Effect>>,
        capability: impl Into<Option<Capability>>,
        operation: impl Fn() -> Asked + 'static,
    ) -> Sample {
        Sample {
            name,
            type_name: std::any::type_name::<Asked>(),
            class: class.into(),
            capability: capability.into(),
            must_be_wanted: false,
            opening: Opening::Nothing,
            approval: Approval::Nothing,
            decide: Box::new(move |authority, spent| {
                let permit = authority.permit(operation(), spent)?;
                Ok((permit.operation.name(), permit.step))
            }),
        }
    }

    fn wanted(mut self) -> Sample {
        self.must_be_wanted = true;
        self
    }

    fn opened(self, opening: Opening) -> Sample {
        Sample { opening, ..self }
    }

    fn granted(self, grant: Grant) -> Sample {
        self.opened(Opening::Grant(grant))
    }

    fn approved(self, approval: Approval) -> Sample {
        Sample { approval, ..self }
    }

    /// It needs the step of its own name, as a plugin would propose that.
    fn planned(self, parameters: Value, content: Option<&str>) -> Sample {
        let content = content.map(|text| Content::of(&[("", text.as_bytes())]));
        let step = Step::proposed(self.name, &parameters.to_string(), content, 1);
        self.approved(Approval::Step(step.unwrap()))
    }

    fn risky(self, parameters: Value) -> Sample {
        let step = json!({ "operation": "act.risky", "parameters": parameters, "max_count": 1 });
        self.approved(Approval::Risk(serde_json::from_value(step).unwrap()))
    }

    fn step(&self) -> Option<&Step> {
        match &self.approval {
            Approval::Step(step) | Approval::Risk(step) | Approval::Save(step) => Some(step),
            Approval::Nothing | Approval::Anything => None,
        }
    }
}

/// What the manifest asks for, of what the operation needs.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Asks {
    All,
    OtherCapabilities,
    OtherTargets,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Planning,
    Unplanned,
    OwnStep,
    OwnStepUsedUp,
    AllOtherSteps,
    Anything,
}

/// One point of the crossing.
#[derive(Debug)]
struct Case<'a> {
    declared: &'a [Effect],
    asks: Asks,
    is_granted: bool,
    stage: Stage,
}

impl Case<'_> {
    /// The code of each bound that is not met. An operation is allowed only if there is none.
    fn objections(&self, sample: &Sample) -> Vec<Code> {
        let has_class = match sample.class {
            None => true,
            Some(Effect::Observe) => !self.declared.is_empty(),
            Some(class) => self.declared.contains(&class),
        };
        let is_asked = match self.asks {
            Asks::All => true,
            Asks::OtherCapabilities => sample.capability.is_none(),
            Asks::OtherTargets => !sample.must_be_wanted,
        };
        let is_granted = self.is_granted || sample.opening == Opening::Nothing;
        let of_plan = match (self.stage, &sample.approval) {
            (Stage::Planning, _) if sample.class != Some(Effect::Observe) => {
                Some(Code::NotDeclared)
            }
            (_, Approval::Nothing)
            | (Stage::OwnStep, Approval::Step(_) | Approval::Risk(_) | Approval::Save(_))
            | (Stage::Anything, Approval::Step(_) | Approval::Anything) => None,
            (Stage::Unplanned, Approval::Risk(_)) => Some(Code::ApprovalRequired),
            _ => Some(Code::NotInPlan),
        };
        let mut objections = Vec::new();
        objections.extend((!has_class || !is_asked).then_some(Code::NotDeclared));
        objections.extend((!is_granted).then_some(Code::NotGranted));
        // Nobody may be asked to approve what would be refused all the same.
        let is_moot = of_plan == Some(Code::ApprovalRequired) && !objections.is_empty();
        objections.extend(of_plan.filter(|_| !is_moot));
        objections
    }
}

/// No class, each class alone, all but the sample's, and all.
fn declarations(sample: &Sample) -> Vec<Vec<Effect>> {
    let all = classes().map(|(class, _)| class);
    let others = all.into_iter().filter(|it| Some(*it) != sample.class);
    let mut sets = vec![Vec::new(), others.collect(), all.to_vec()];
    sets.extend(all.map(|class| vec![class]));
    sets
}

/// Granted, it has its own opening alone. Otherwise it has every other sample's.
fn authority(sample: &Sample, all: &[Sample], asks: Asks, is_granted: bool) -> Authority {
    let mut reach = samples::surroundings(asks != Asks::OtherTargets);
    for opening in all.iter().map(|it| &it.opening) {
        match opening {
            _ if (*opening == sample.opening) != is_granted => {}
            Opening::Grant(grant) if !reach.grants.contains(grant) => {
                reach.grants.push(grant.clone());
            }
            Opening::Artifact(id) => reach.artifacts.push(id.clone()),
            Opening::Grant(_) | Opening::Nothing => {}
        }
    }
    let capabilities = all.iter().filter_map(|it| it.capability);
    let is_asked =
        |it: &Capability| (Some(*it) == sample.capability) != (asks == Asks::OtherCapabilities);
    Authority {
        plugin: "notes".parse().unwrap(),
        action: Address::new("notes", "tidy"),
        effects: Effects::default(),
        capabilities: capabilities.filter(is_asked).collect(),
        reach,
        phase: Phase::Planning,
    }
}

fn stages(sample: &Sample, all: &[Sample]) -> [(Stage, (Phase, Spent)); 6] {
    let calling = |steps| (Phase::Calling(steps), Spent::default());
    let own = Vec::from_iter(sample.step().cloned());
    let others = all.iter().filter_map(Sample::step);
    let others = others.filter(|step| Some(*step) != sample.step()).cloned();
    let planned = classes().into_iter().filter(|(_, needs_plan)| *needs_plan);
    let mut used = Spent::default();
    used.add(0);
    every! { Stage:
        Planning => (Phase::Planning, Spent::default()),
        Unplanned => calling(Vec::new()),
        OwnStep => calling(own.clone()),
        OwnStepUsedUp => (Phase::Calling(own), used),
        AllOtherSteps => calling(others.collect()),
        Anything => calling(vec![Step::anything(planned.map(|(class, _)| class).collect())]),
    }
}

fn manifests_and_grants() -> impl Iterator<Item = (Asks, bool)> {
    [Asks::All, Asks::OtherCapabilities, Asks::OtherTargets]
        .into_iter()
        .flat_map(|asks| [(asks, true), (asks, false)])
}

fn check(sample: &Sample, case: &Case<'_>, authority: &Authority, spent: &Spent) {
    let (name, objections) = (sample.name, case.objections(sample));
    match (sample.decide)(authority, spent) {
        Ok(permit) => {
            assert_eq!(objections, [], "{name} is allowed in {case:?}");
            let step = (sample.approval != Approval::Nothing).then_some(0);
            assert_eq!(permit, (name, step), "in {case:?}");
        }
        Err(error) => {
            assert!(
                objections.contains(&error.code),
                "{name} in {case:?} should give one of {objections:?}: {error:?}"
            );
            if error.code == Code::ApprovalRequired {
                assert_eq!(error.facts["step"], json!(sample.step()), "{name}");
            }
        }
    }
}

#[test]
fn an_operation_is_allowed_exactly_when_its_class_manifest_grant_and_plan_all_allow_it() {
    let all = samples::all();
    for sample in &all {
        let (declarations, mut stages) = (declarations(sample), stages(sample, &all));
        for (asks, is_granted) in manifests_and_grants() {
            let mut authority = authority(sample, &all, asks, is_granted);
            for (stage, (phase, spent)) in &mut stages {
                std::mem::swap(&mut authority.phase, phase);
                for declared in &declarations {
                    authority.effects = declared.iter().copied().collect();
                    let case = Case {
                        declared,
                        asks,
                        is_granted,
                        stage: *stage,
                    };
                    check(sample, &case, &authority, spent);
                }
                std::mem::swap(&mut authority.phase, phase);
            }
        }
    }
}

#[test]
fn an_operation_needs_a_step_exactly_when_its_class_needs_a_plan() {
    let all = samples::all();
    for (class, needs_plan) in classes() {
        assert_eq!(class.needs_plan(), needs_plan, "{class}");
        let of_class = Vec::from_iter(all.iter().filter(|it| it.class == Some(class)));
        assert!(!of_class.is_empty(), "no operation is of class {class}");
        for sample in of_class {
            let has_step = matches!(sample.approval, Approval::Step(_) | Approval::Anything);
            assert_eq!(has_step, needs_plan, "{}", sample.name);
        }
    }
}

#[test]
fn a_step_is_put_to_an_approver_only_if_its_operation_is_within_reach() {
    let all = samples::all();
    for sample in &all {
        let (Approval::Step(step) | Approval::Save(step)) = &sample.approval else {
            continue;
        };
        for (asks, is_granted) in manifests_and_grants() {
            // A socket's origin is asked for when it is opened, which its step stands for too.
            let is_socket = sample.name == "websocket.send" && asks == Asks::OtherTargets;
            let mut authority = authority(sample, &all, asks, is_granted);
            for declared in &declarations(sample) {
                authority.effects = declared.iter().copied().collect();
                let case = Case {
                    declared,
                    asks,
                    is_granted,
                    stage: Stage::OwnStep,
                };
                assert_eq!(
                    authority.check_step(step).is_ok(),
                    case.objections(sample).is_empty() && !is_socket,
                    "{step} in {case:?}"
                );
            }
        }
    }
}
