//! The commands that describe, test and time.

use crate::folder::Folder;
use crate::server::Server;
use gpuproxy::{ModuleDesc, ModuleFormat, native::NativeFormat};
use serde_json::{Value, json};

#[test]
fn devices_are_listed_with_limits_and_a_backend_with_none_says_what_to_install() {
    let folder = Folder::with(&[]);
    let device = &folder.json("devices")["devices"][0];
    let info = gpuproxy::backends().select(device["selector"].as_str()).unwrap().info;
    assert_eq!(
        [&device["name"], &device["limits"]["memory_size"]],
        [&json!(info.name), &json!(info.limits.memory_size)]
    );
    folder.assert_says(
        0,
        "devices",
        &["vulkan:0", "opencl:0", "(the default)", "max shared memory"],
    );

    let output =
        folder.command("devices --json").env("OCL_ICD_VENDORS", "/nowhere").output().unwrap();
    let absent = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["absent"][0];
    assert!(absent["backend"] == "opencl" && absent.to_string().contains("Install"), "{absent}");

    let place = tempfile::tempdir().unwrap();
    let server = Server::on_socket(&place, &[]);
    let listed = folder.command("devices").arg(&server.selector).output().unwrap().stdout;
    assert!(String::from_utf8(listed).unwrap().contains(&format!("{}#opencl:0", server.selector)));
    folder.assert_says(2, "devices vulkan", &["remote://"]);
}

#[test]
fn a_kernel_is_described_with_the_devices_that_can_run_it() {
    let folder = Folder::with(&["sets.spv", "addresses.spv", "two_entries.wgsl"]);
    let entry = &folder.json("inspect sets.spv")["entries"][0];
    let slots = entry["bindings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["slot"], it["writes"], it["count"]]));
    assert_eq!(
        Value::from_iter(slots),
        json!([["7", true, 1], ["1.0", false, 1], ["11.2", false, 3]])
    );
    assert!(
        entry["needs"]["push_constant_bytes"] == 12 && entry["devices"][0]["can_run_it"] == true
    );
    folder.assert_says(0, "inspect addresses.spv", &["why not", "PhysicalStorageBufferAddresses"]);
    folder.assert_says(
        0,
        "inspect two_entries.wgsl -c width=16",
        &["Entry point add", "16, 1, 1", "Entry point square", "step"],
    );
    folder.write("unset.wgsl", "override lanes: u32; @compute @workgroup_size(lanes) fn main() {}");
    folder.assert_says(0, "inspect unset.wgsl", &["lanes was taken as 1"]);
    folder.assert_says(2, "translate unset.wgsl", &["--constant lanes="]);
}

#[test]
fn a_translation_builds() {
    let folder = Folder::with(&["subgroup_sum.spv"]);
    let source = folder.ends_with(0, "translate subgroup_sum.spv --target CPU");
    // SAFETY: it is not run.
    let desc =
        unsafe { ModuleDesc::of_format(ModuleFormat::Native(NativeFormat::OpenClC)).trusted() };
    let module =
        gpuproxy::open(Some("opencl")).unwrap().create_module(source.as_bytes(), &desc).unwrap();
    assert_eq!(module.entry_points(), ["gp_main"]);
    folder.assert_says(0, "translate subgroup_sum.spv -t nvidia", &["shfl"]);
}

#[test]
fn a_check_that_fails_is_a_line_of_the_report() {
    let (folder, place) = (Folder::with(&[]), tempfile::tempdir().unwrap());
    let server = Server::on_socket(&place, &["--max-memory", "3"]);
    let output = folder.command("check --json --device").arg(&server.selector).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let (first, rest) = report["checks"].as_array().unwrap().split_first().unwrap();
    assert!(
        first["result"] == "FAILED" && first["detail"].as_str().unwrap().contains("limit"),
        "{first}"
    );
    assert!(
        output.status.code() == Some(1) && rest.iter().all(|check| check["result"] == "passed"),
        "{report:#}"
    );
}

#[test]
fn the_benchmark_gives_figures_and_a_chart() {
    let folder = Folder::with(&[]);
    let report = folder.json("bench --size 1 --chart chart.svg");
    let (figures, chart) = (
        report["figures"].as_array().unwrap(),
        String::from_utf8(folder.read("chart.svg")).unwrap(),
    );
    assert!(figures.len() == 10 && chart.starts_with("<svg"));
    assert!(
        figures.iter().all(|it| it["value"].as_f64().unwrap() > 0.0
            && chart.contains(it["work"].as_str().unwrap()))
    );
}

#[test]
fn completions_and_man_pages_have_every_option() {
    let folder = Folder::with(&[]);
    for shell in ["bash", "Zsh", "fish"] {
        folder.assert_says(0, &format!("completions {shell}"), &["compare", "max-clients"]);
    }
    folder.ends_with(0, "man pages");
    assert!(String::from_utf8(folder.read("pages/gpuproxy-run.1")).unwrap().contains("tolerance"));
}
