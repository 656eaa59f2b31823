use super::*;
use crate::content::Content;
use crate::operation::{AppendToStore, Preopen, ReadFile, ReadStore, WriteStore};
use crate::{Designation, Grant};

fn authority(effects: &[Effect], steps: Vec<Step>) -> Authority {
    Authority {
        plugin: "notes".parse().unwrap(),
        action: Address::new("notes", "tidy"),
        effects: effects.iter().copied().collect(),
        capabilities: [Capability::Store, Capability::Files].into(),
        reach: Reach {
            grants: vec![Grant::Read("/in".into()), Grant::Write("/out".into())],
            designated: vec![Designation::File("/home/named.csv".into())],
            ..Reach::default()
        },
        phase: Phase::Calling(steps),
    }
}

fn decide(authority: &Authority, operation: impl Operation) -> Result<Option<usize>, Code> {
    let permit = authority.permit(operation, &Spent::default());
    permit.map(|permit| permit.step).map_err(|error| error.code)
}

fn read(path: &str) -> ReadFile<'_> {
    ReadFile {
        path,
        is_folder: false,
    }
}

fn write<'a>(path: &'a str, content: &'a str) -> WriteFile<'a> {
    WriteFile {
        path,
        content: content.as_bytes(),
    }
}

fn write_step(path: &str, content: Option<&str>) -> Step {
    let content = content.map(|text| Content::of(&[("", text.as_bytes())]));
    Step::proposed("files.write", &format!(r#"{{"path":{path}}}"#), content, 1).unwrap()
}

#[test]
fn each_of_the_four_bounds_refuses_by_itself() {
    let allowed = authority(
        &[Effect::Write],
        vec![write_step(r#""/out/a""#, Some("hi"))],
    );
    assert_eq!(decide(&allowed, write("/out/a", "hi")), Ok(Some(0)));

    let narrowed = |narrow: fn(&mut Authority)| {
        let mut authority = allowed.clone();
        narrow(&mut authority);
        decide(&authority, write("/out/a", "hi"))
    };
    assert_eq!(
        narrowed(|it| it.effects = vec![Effect::Commit].into()),
        Err(Code::NotDeclared)
    );
    assert_eq!(
        narrowed(|it| it.capabilities.clear()),
        Err(Code::NotDeclared)
    );
    assert_eq!(
        narrowed(|it| it.reach.grants = vec![Grant::Read("/out".into())]),
        Err(Code::NotGranted)
    );
    assert_eq!(
        narrowed(|it| it.phase = Phase::Calling(Vec::new())),
        Err(Code::NotInPlan)
    );
}

#[test]
fn planning_may_only_observe() {
    let mut planning = authority(&[Effect::Record, Effect::Commit], Vec::new());
    planning.phase = Phase::Planning;
    assert_eq!(decide(&planning, ReadStore), Ok(None));
    assert_eq!(decide(&planning, WriteStore), Err(Code::NotDeclared));
    assert_eq!(
        decide(&planning, AppendToStore(&[])),
        Err(Code::NotDeclared)
    );
}

#[test]
fn a_path_is_judged_by_where_it_leads() {
    let observer = authority(&[Effect::Observe], Vec::new());
    for inside in ["/in", "/in/a/../b", "/out/./a", "/home/named.csv"] {
        assert_eq!(decide(&observer, read(inside)), Ok(None), "{inside}");
    }
    for outside in [
        "/in/../etc",
        "/inbox/a",
        "in/a",
        "",
        "/",
        "/home/other.csv",
        "/home/named.csv/../x",
    ] {
        assert_eq!(
            decide(&observer, read(outside)),
            Err(Code::NotGranted),
            "{outside}"
        );
    }
}

#[test]
fn a_refusal_names_the_command_that_grants_it() {
    let observer = authority(&[Effect::Observe], Vec::new());
    let refusal = observer
        .permit(read("/my books/jan.csv"), &Spent::default())
        .err()
        .unwrap();
    assert_eq!(
        refusal.message,
        "notes may not read /my books/jan.csv: no granted folder holds it.\n\
         To allow it: tollgate grant notes --read '/my books'"
    );
}

#[test]
fn a_step_binds_content_and_count() {
    let applying = authority(
        &[Effect::Write],
        vec![write_step(r#""/out/a""#, Some("hi"))],
    );
    assert_eq!(
        decide(&applying, write("/out/a", "bye")),
        Err(Code::NotInPlan)
    );
    assert_eq!(
        decide(&applying, RemoveFile("/out/a")),
        Err(Code::NotInPlan)
    );
    let mut spent = Spent::default();
    spent.add(0);
    assert_eq!(
        applying
            .permit(write("/out/a", "hi"), &spent)
            .err()
            .unwrap()
            .code,
        Code::NotInPlan
    );
}

#[test]
fn a_wildcard_is_used_last_and_cannot_be_left_by_dots() {
    let steps = vec![
        write_step(r#"{"$prefix":"/out/logs/"}"#, None),
        write_step(r#""/out/logs/a""#, None),
    ];
    let applying = authority(&[Effect::Write], steps);
    assert_eq!(decide(&applying, write("/out/logs/a", "")), Ok(Some(1)));
    assert_eq!(decide(&applying, write("/out/logs/b", "")), Ok(Some(0)));
    assert_eq!(
        decide(&applying, write("/out/logs/../books", "")),
        Err(Code::NotInPlan)
    );
}

#[test]
fn the_widest_step_still_ends_at_the_classes_and_the_grant() {
    let applying = authority(
        &[Effect::Write],
        vec![Step::anything(vec![Effect::Write].into())],
    );
    assert_eq!(decide(&applying, Preopen::<true>), Ok(Some(0)));
    assert_eq!(decide(&applying, write("/in/a", "")), Err(Code::NotGranted));
    assert_eq!(decide(&applying, RemoveFile("/out")), Err(Code::NotGranted));
    assert_eq!(
        decide(&applying, AppendToStore(&[])),
        Err(Code::NotDeclared)
    );
    assert_eq!(
        decide(&applying, SaveArtifact("/out/a")),
        Err(Code::NotInPlan)
    );
    let rename = |to| RenameFile {
        from: "/home/named.csv",
        to,
    };
    assert_eq!(decide(&applying, rename("/home/tidy.csv")), Ok(Some(0)));
    assert_eq!(
        decide(&applying, rename("/home/.ssh/config")),
        Err(Code::NotGranted)
    );
}

#[test]
fn a_step_that_could_not_be_applied_is_refused_while_planning() {
    let step = write_step(r#""/in/a""#, None);
    let code = |effect| {
        authority(&[effect], Vec::new())
            .check_step(&step)
            .unwrap_err()
            .code
    };
    assert_eq!(code(Effect::Write), Code::NotGranted);
    assert_eq!(code(Effect::Commit), Code::NotDeclared);
}

#[test]
fn nobody_is_asked_to_end_an_app_that_is_not_granted_whatever_its_process() {
    let mut planning = authority(&[Effect::Lifecycle], Vec::new());
    planning.capabilities.insert(Capability::Desktop);
    planning.reach.grants.push(Grant::App("editor".into()));
    let check = |app: &str| {
        let parameters = serde_json::json!({ "app": app, "pid": { "$any": true } }).to_string();
        let step = Step::proposed("desktop.kill", &parameters, None, 1).unwrap();
        planning.check_step(&step).map_err(|error| error.code)
    };
    assert_eq!(check("editor"), Ok(()));
    assert_eq!(check("mail"), Err(Code::NotGranted));
}

#[test]
fn a_step_is_used_as_often_as_it_says_and_the_widest_without_end() {
    let twice = Step::proposed("files.remove", r#"{"path":"/out/a"}"#, None, 2).unwrap();
    for (step, uses) in [(twice, 2), (Step::anything(vec![Effect::Write].into()), 5)] {
        let (applying, mut spent) = (authority(&[Effect::Write], vec![step]), Spent::default());
        let allowed = (0..5).filter(|_| {
            let permit = applying.permit(RemoveFile("/out/a"), &spent);
            permit.map(|it| spent.add(it.step.unwrap())).is_ok()
        });
        assert_eq!(allowed.count(), uses);
    }
}

#[test]
fn a_step_with_its_content_is_used_before_one_with_any() {
    let steps = [None, Some("hi")].map(|content| write_step(r#""/out/a""#, content));
    let applying = authority(&[Effect::Write], steps.into());
    assert_eq!(decide(&applying, write("/out/a", "hi")), Ok(Some(1)));
}

#[test]
fn risky_input_asks_for_a_plan_even_where_the_artifact_is_to_be_saved() {
    use crate::operation::desktop::{Purpose, Risk, UseApp};

    let mut calling = authority(&[Effect::Act], vec![Step::save_artifact("/out/a".into())]);
    calling.capabilities.insert(Capability::Desktop);
    calling.reach.grants.push(Grant::App("editor".into()));
    let purpose = Purpose::Act {
        what: "press Send",
        window: "Draft",
        risk: Some(Risk::Send),
        target: "element",
    };
    assert_eq!(
        decide(&calling, UseApp("editor", purpose)),
        Err(Code::ApprovalRequired)
    );
}
