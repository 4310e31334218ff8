//! Tables for people, JSON for programs, and progress bars.

use clap::Args;
use comfy_table::{ContentArrangement, Table, presets};
use gpuproxy::Slot;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;
use std::time::Duration;

#[derive(Args, Clone, Copy)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Format {
    /// `as_text` prints the same for people.
    pub fn print(self, report: &Value, as_text: impl FnOnce()) {
        if self.json { println!("{report:#}") } else { as_text() }
    }
}

/// A value as a table's cell. A name in a module or from a driver must not steer the terminal.
pub fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.into(),
        Value::String(text) => text.replace(char::is_control, " "),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

/// A column for each key of the objects, unless it is empty in all of them. It is Markdown too.
pub fn print_table<'a>(rows: impl IntoIterator<Item = &'a Value>) {
    let (rows, mut keys) = (Vec::from_iter(rows), Vec::new());
    for (key, _) in rows.iter().filter_map(|row| row.as_object()).flatten() {
        if !keys.contains(&key) && rows.iter().any(|row| !cell(&row[key]).is_empty()) {
            keys.push(key);
        }
    }
    let mut table = Table::new();
    table.load_preset(presets::ASCII_MARKDOWN).set_content_arrangement(ContentArrangement::Dynamic);
    table.set_header(keys.iter().map(|key| key.replace('_', " ")));
    table.add_rows(
        rows.iter().map(|row| keys.iter().map(|&key| cell(&row[key]).replace('|', "\\|"))),
    );
    if !rows.is_empty() {
        println!("{table}\n");
    }
}

/// An object's members, a line each.
pub fn print_fields(object: &Value) {
    let fields = object
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| (key.replace('_', " "), cell(value)));
    let fields: Vec<_> = fields.filter(|(_, text)| !text.is_empty()).collect();
    let width = fields.iter().map(|(key, _)| key.len()).max().unwrap_or(0);
    fields.iter().for_each(|(key, text)| println!("    {key:width$}  {text}"));
    println!();
}

/// On standard error, if that is a terminal.
pub fn progress(steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {bar:30} {pos}/{len} {wide_msg}")
        .expect("it is well formed");
    let bar =
        ProgressBar::new(steps as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}

/// To the microsecond.
pub fn milliseconds(time: Duration) -> f64 {
    (time.as_secs_f64() * 1e6).round() / 1e3
}

/// As `gpuproxy run` takes it.
pub fn slot_name(slot: Slot) -> String {
    match slot.set_and_binding() {
        (0, binding) => binding.to_string(),
        (set, binding) => format!("{set}.{binding}"),
    }
}
