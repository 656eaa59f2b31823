use serde_json::{Value, json};
use tollgate_sdk::adb::Operation;
use tollgate_sdk::testing::artifact;

use crate::room::{call, room};

const TOUR: &str = "org.museum.tour";

const CRASHES: &str = "\
03-01 09:00:00.000   900   950 I ActivityManager: Start proc 41:org.museum.tour/u0a88 for top-activity
03-01 09:00:01.000    41    41 I Unity   : Loading the hall
03-01 09:00:02.000    41    41 E AndroidRuntime: FATAL EXCEPTION: main
03-01 09:00:03.000    77    77 E AndroidRuntime: FATAL EXCEPTION: main
03-01 09:00:03.000    77    77 E AndroidRuntime: Process: org.other.app, PID: 77
03-01 09:00:04.100     0     0 E kgsl-3d0: GPU PAGE FAULT: addr = 4000
03-01 09:00:04.200    42    50 E Unity   : VK_ERROR_DEVICE_LOST
03-01 09:00:05.000    42    50 F libc    : Fatal signal 11 (SIGSEGV), code 1
03-01 09:00:05.300    60    60 F DEBUG   : pid: 42, tid: 50, name: Render  >>> org.museum.tour <<<
";

fn frames(pid: u32, fps: u32, app_ms: f64) -> String {
    format!(
        "03-01 09:00:01.250 {pid} 9 I VrApi   : FPS={fps}/72,Stale={},CPU4/GPU=3/4,App={app_ms}ms,GPU%=0.50\n",
        72 - fps
    )
}

/// A headset with this log, on which the tour runs as `pid`.
fn headset(pid: &'static str, log: String) {
    room(&["S1"], move |_, operation| {
        Ok(match operation {
            Operation::ProcessId { .. } => pid.to_owned(),
            _ => log.clone(),
        })
    });
}

fn score(mut arguments: Value) -> tollgate_sdk::Result<Value> {
    arguments["package"] = json!(TOUR);
    call("scorecard", arguments)
}

#[test]
fn a_scorecard_counts_only_the_apps_latest_frames() {
    headset(
        "42",
        [
            frames(42, 10, 90.0),
            frames(42, 72, 8.0),
            frames(7, 30, 1.0),
            frames(42, 70, 9.0),
        ]
        .concat(),
    );
    let card = score(json!({ "seconds": 2 })).unwrap();
    assert_eq!(
        [&card["samples"], &card["lowest_fps"], &card["stale_frames"]],
        [2, 70, 2]
    );
    let metrics = &card["metrics"];
    assert_eq!(
        [
            &metrics["openxr_fps"],
            &metrics["app_gpu_ms"],
            &metrics["gpu_percent"]
        ],
        [71.0, 8.5, 50.0]
    );
    let file: Value =
        serde_json::from_slice(&artifact(card["artifact"]["id"].as_str().unwrap()).unwrap())
            .unwrap();
    assert_eq!(
        (file.as_object().unwrap().len(), &file["openxr_fps"]),
        (26, &json!(71.0))
    );
}

#[test]
fn a_scorecard_is_compared_with_the_last_beyond_noise() {
    headset("42", frames(42, 72, 8.0));
    assert_eq!(score(json!({})).unwrap()["comparison"], json!(null));
    headset("42", frames(42, 71, 11.0));
    let change = json!({ "metric": "app_gpu_ms", "before": 8.0, "after": 11.0, "worse": true });
    assert_eq!(
        score(json!({})).unwrap()["comparison"],
        json!({ "regressed": true, "changes": [change] })
    );
}

#[test]
fn a_baseline_may_be_a_result_that_powershell_saved_but_not_any_json() {
    headset("42", frames(42, 60, 8.0));
    let saved = format!("\u{feff}{}", score(json!({})).unwrap());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes)),
    )
    .unwrap();
    headset("42", frames(42, 72, 8.0));
    let comparison = &score(json!({ "baseline": file.path() })).unwrap()["comparison"];
    assert_eq!(
        (
            &comparison["regressed"],
            &comparison["changes"][0]["before"]
        ),
        (&json!(false), &json!(60.0))
    );

    std::fs::write(&file, r#"{"name":"tour"}"#).unwrap();
    assert_eq!(
        score(json!({ "baseline": file.path() }))
            .unwrap_err()
            .details["field"],
        "baseline"
    );

    std::fs::write(&file, " ".repeat((4 << 20) + 1)).unwrap();
    let refusal = score(json!({ "baseline": file.path() })).unwrap_err();
    assert_eq!(refusal.code.as_str(), "too_large");
}

#[test]
fn an_app_that_crashed_is_still_scored_and_logged() {
    headset("", CRASHES.to_owned());
    let card = score(json!({})).unwrap();
    assert_eq!(
        (&card["pid"], &card["running"]),
        (&json!(42), &json!(false))
    );
    let counts = [
        "android_runtime_crash_count",
        "app_fatal_count",
        "gpu_fault_count",
    ];
    assert_eq!(counts.map(|name| card["metrics"][name].clone()), [1, 1, 1]);

    let log = call("logcat", json!({ "package": TOUR, "level": "error" })).unwrap();
    let all = Vec::from_iter(CRASHES.lines());
    assert_eq!(log["lines"], json!([all[2], all[6], all[7], all[8]]));
}

#[test]
fn an_apps_log_leaves_out_an_app_whose_name_goes_on() {
    let about =
        |package| format!("03-01 09:00:00.000   900   950 I ActivityManager: Killing {package}");
    let (own, other) = (about(TOUR), about("org.museum.tourguide"));
    headset("", format!("{own}\n{other}\n"));
    let log = call("logcat", json!({ "package": TOUR })).unwrap();
    assert_eq!(log["lines"], json!([own]));
}

#[test]
fn an_app_with_no_frames_gets_no_scorecard() {
    for (pid, code) in [("42", "no_frames"), ("", "not_running")] {
        headset(pid, frames(7, 72, 1.0));
        assert_eq!(score(json!({})).unwrap_err().code.as_str(), code);
    }
}

#[test]
fn a_long_log_shows_its_end_and_keeps_the_rest_in_the_artifact() {
    let log = frames(42, 72, 8.0).repeat(2999) + "the end\n";
    headset("42", log.clone());
    let result = call("logcat", json!({ "lines": 3000 })).unwrap();
    assert_eq!(result["truncated"], true);
    assert_eq!(
        result["lines"].as_array().unwrap().last().unwrap(),
        "the end"
    );
    assert_eq!(
        artifact(result["artifact"]["id"].as_str().unwrap()).unwrap(),
        log.as_bytes()
    );
}

/// Opaque and all but black, except for the last pixel's red.
fn image(red: u8) -> Vec<u8> {
    let mut pixels = [1, 1, 1, 255].repeat(16);
    pixels[60] = red;
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 4, 4);
    encoder.set_color(png::ColorType::Rgba);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&pixels)
        .unwrap();
    bytes
}

#[test]
fn black_repeated_and_damaged_screenshots_are_flagged() {
    let flags = |printed: Vec<u8>| {
        room(&["S1"], move |_, _| Ok(printed.clone()));
        call("screenshot", json!({})).map(|it| json!([it["black"], it["repeated"]]))
    };
    assert_eq!(flags(image(0)), Ok(json!([true, false])));
    assert_eq!(flags(image(200)), Ok(json!([false, false])));
    let warned = [b"[Warning] Multiple displays\n".to_vec(), image(200)].concat();
    assert_eq!(flags(warned), Ok(json!([false, true])));
    assert_eq!(flags(image(0)[..40].to_vec()), Ok(json!([null, false])));
    assert_eq!(
        flags(Vec::new()).unwrap_err().code.as_str(),
        "screenshot_failed"
    );
}
