use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

const EMPTY_COMPONENT: &[u8] = b"\0asm\x0d\0\x01\0";

pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        cases: 96,
        ..ProptestConfig::default()
    }
}

/// The manifest of a plugin `notes`, with each action's name and classes.
pub(crate) fn manifest(capabilities: &[&str], actions: &[(&str, &[&str])]) -> Manifest {
    let object = json!({ "type": "object" });
    let action = |(name, effects): &(&str, &[&str])| json!({ "name": name, "description": "", "effects": effects, "input": object, "output": object });
    let actions: Value = actions.iter().map(action).collect();
    let manifest = json!({
        "manifest_version": 1, "name": "notes", "version": "1.0.0", "description": "",
        "capabilities": capabilities,
        "tools": [{ "name": "notes", "description": "", "actions": actions }],
    });
    Manifest::parse(manifest.to_string().as_bytes()).expect("the manifest parses")
}

fn packed() -> Vec<u8> {
    let json = serde_json::to_vec(&manifest(&[], &[("greet", &[])])).expect("it is JSON");
    pack(EMPTY_COMPONENT, &json).expect("the component is whole")
}

fn signed(key: &PrivateKey) -> Vec<u8> {
    let bundle = Bundle::parse(packed()).and_then(|it| it.signed(key));
    bundle.expect("the bundle is sound").bytes
}

fn refusal(bytes: Vec<u8>) -> Error {
    Bundle::parse(bytes).err().expect("the bundle is refused")
}

#[test]
fn signing_again_replaces_the_signature_and_packing_again_drops_it() {
    let (first, second) = (PrivateKey::generate(), PrivateKey::generate());
    let again = Bundle::parse(signed(&first))
        .unwrap()
        .signed(&second)
        .unwrap();
    assert_eq!(again.signer(), Some(&second.public()));
    assert_eq!(again.bytes(), signed(&second));
    assert_eq!(
        pack(again.bytes(), again.manifest_json().unwrap()),
        Ok(packed())
    );
}

#[test]
fn a_section_added_after_the_signature_is_refused() {
    let mut bytes = signed(&PrivateKey::generate());
    sections::append(&mut bytes, "note", b"harmless");
    assert_eq!(refusal(bytes).code, Code::BadSignature);
}

#[test]
fn a_second_manifest_is_refused_and_a_nested_one_is_ignored() {
    let mut twice = packed();
    twice.extend(&packed()[EMPTY_COMPONENT.len()..]);
    assert!(refusal(twice).message.contains("more than one manifest"));

    let mut outer = [EMPTY_COMPONENT, &[4]].concat();
    wasm_encoder::Encode::encode(&packed()[..], &mut outer);
    assert_eq!(Bundle::parse(outer).unwrap().manifest_json(), None);
}

#[test]
fn a_manifest_may_not_claim_to_be_plain() {
    let mut claim = manifest(&[], &[("greet", &[])]);
    claim.plain = true;
    let bytes = pack(EMPTY_COMPONENT, &serde_json::to_vec(&claim).unwrap()).unwrap();
    assert!(refusal(bytes).message.contains("claims `plain`"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_changed_byte_of_a_signed_bundle_goes_unnoticed(place: Index, flip in 1..=u8::MAX) {
        let mut bytes = signed(&PrivateKey::generate());
        *place.get_mut(&mut bytes) ^= flip;
        prop_assert!(Bundle::parse(bytes).is_err());
    }

    #[test]
    fn a_file_cut_inside_a_section_is_called_truncated(place: Index) {
        let mut bytes = packed();
        let after_header = EMPTY_COMPONENT.len() + 1;
        bytes.truncate(after_header + place.index(bytes.len() - after_header));
        prop_assert!(refusal(bytes).message.contains("truncated"));
    }
}
