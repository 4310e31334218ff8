//! Sums up a table that the sweep printed: as a shorter table, and as a plot of ratio against size.

use anyhow::{Context, Result};
use gpuproxy_cli::figures::rounded;
use svg::Document;
use svg::node::element::{Circle, Group, Line, Polyline, Rectangle, Text};

/// These are neither transfers to or from the host nor launches.
const UNCOUNTED: [&str; 4] = ["device copy", "fill", "create and release", super::tool::SERIES];
const COLOURS: [&str; 6] = ["#2e6fc7", "#c77d2e", "#6fb5e0", "#9a4fb5", "#3a9a5b", "#c7433a"];
const PANELS_ACROSS: usize = 4;
const PANEL: (f64, f64) = (250.0, 150.0);
/// Where the axes meet in a panel, and how long they are.
const ORIGIN: (f64, f64) = (42.0, 120.0);
const AXES: (f64, f64) = (190.0, 96.0);
/// As powers of two.
const RATIOS: (f64, f64) = (-3.0, 5.0);

struct Point {
    /// In bytes, or a count.
    size: usize,
    label: String,
    /// For each of gpuproxy's columns.
    ratios: Vec<f64>,
}

struct Series {
    name: String,
    points: Vec<Point>,
}

pub struct Sweep {
    columns: Vec<String>,
    series: Vec<Series>,
}

fn point(cells: &[&str]) -> Option<(String, Point)> {
    let (series, label) = cells.get(1)?.strip_suffix(", us")?.split_once(": ")?;
    let (number, unit) = label.split_once(' ').unwrap_or((label, "B"));
    let shift = 10 * ["B", "KiB", "MiB", "GiB"].iter().position(|known| *known == unit)?;
    let (ratios, _peer) = cells[cells.len() - 2].rsplit_once("x ")?;
    let ratios = ratios.split("x, ").map(|ratio| ratio.parse().ok()).collect::<Option<_>>()?;
    let size = number.parse::<usize>().ok()? << shift;
    Some((series.into(), Point { size, label: label.into(), ratios }))
}

fn geometric_mean<'a>(points: impl Iterator<Item = &'a Point>, column: usize) -> f64 {
    let logarithms = Vec::from_iter(points.map(|point| point.ratios[column].ln()));
    (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
}

impl Series {
    fn draw(&self) -> Group {
        let ends = [&self.points[0], &self.points[self.points.len() - 1]];
        let [least, most] = ends.map(|point| (point.size as f64).log2());
        let x = |size: usize| {
            (ORIGIN.0 + AXES.0 * ((size as f64).log2() - least) / (most - least).max(1.0)).round()
        };
        let y = |ratio: f64| {
            let height =
                (ratio.log2().clamp(RATIOS.0, RATIOS.1) - RATIOS.0) / (RATIOS.1 - RATIOS.0);
            (ORIGIN.1 - AXES.1 * height).round()
        };
        let text = |words: &str, x: f64, y: f64, anchor| {
            Text::new(words).set("x", x).set("y", y).set("text-anchor", anchor)
        };
        let mut group =
            Group::new().add(text(&self.name, 10.0, 14.0, "start").set("font-weight", "bold"));
        for (ratio, label) in [(0.25, "1/4x"), (1.0, "1x"), (4.0, "4x"), (16.0, "16x")] {
            let rule = Line::new()
                .set("x1", ORIGIN.0)
                .set("x2", ORIGIN.0 + AXES.0)
                .set("y1", y(ratio))
                .set("y2", y(ratio));
            group = group
                .add(rule.set("stroke", if ratio == 1.0 { "#555" } else { "#ddd" }))
                .add(text(label, ORIGIN.0 - 6.0, y(ratio) + 4.0, "end"));
        }
        for (point, anchor) in ends.into_iter().zip(["start", "end"]) {
            group = group.add(text(&point.label, x(point.size), ORIGIN.1 + 14.0, anchor));
        }
        for (column, colour) in COLOURS.into_iter().take(ends[0].ratios.len()).enumerate() {
            let places = self
                .points
                .iter()
                .map(|point| format!("{},{}", x(point.size), y(point.ratios[column])));
            let line = Polyline::new().set("points", Vec::from_iter(places).join(" "));
            group =
                group.add(line.set("fill", "none").set("stroke", colour).set("stroke-width", 1.5));
        }
        group
    }
}

impl Sweep {
    /// From the first table in the text.
    pub fn parse(markdown: &str) -> Result<Self> {
        let lines = markdown.lines().skip_while(|line| !line.starts_with('|'));
        let mut rows = lines
            .take_while(|line| line.starts_with('|'))
            .map(|line| Vec::from_iter(line.split('|').map(str::trim)));
        let heading = rows.next().context("there is no table")?;
        let columns = heading
            .iter()
            .filter_map(|cell| cell.strip_prefix(crate::contestant::OURS))
            .map(Into::into)
            .collect();
        let mut series = Vec::<Series>::new();
        for (name, point) in rows.filter_map(|cells| point(&cells)) {
            match series.last_mut().filter(|last| last.name == name) {
                Some(last) => last.points.push(point),
                None => series.push(Series { name, points: vec![point] }),
            }
        }
        Ok(Self { columns, series })
    }

    /// Each series' geometric mean and its worst size, in Markdown.
    pub fn table(&self) -> String {
        let row = |name: &str, points: Vec<&Point>| {
            let cells = (0..self.columns.len()).map(|column| {
                let worst = points
                    .iter()
                    .min_by(|one, other| one.ratios[column].total_cmp(&other.ratios[column]));
                let worst =
                    worst.map(|it| format!("{}x at {}", rounded(it.ratios[column]), it.label));
                format!(
                    " {}x; {} |",
                    rounded(geometric_mean(points.iter().copied(), column)),
                    worst.unwrap_or_default()
                )
            });
            format!("| {name} |{}\n", String::from_iter(cells))
        };
        let heading = String::from_iter(self.columns.iter().map(|name| format!(" {name} |")));
        let counted = self.series.iter().filter(|series| !UNCOUNTED.contains(&&*series.name));
        let total = row(
            "**all host transfers and launches**",
            counted.flat_map(|series| &series.points).collect(),
        );
        let each =
            self.series.iter().map(|series| row(&series.name, series.points.iter().collect()));
        format!(
            "| Series |{heading}\n|---|{}\n{total}{}",
            "---|".repeat(self.columns.len()),
            String::from_iter(each)
        )
    }

    pub fn plot(&self) -> String {
        let top = 30.0;
        let size = (
            PANEL.0 * PANELS_ACROSS as f64,
            top + PANEL.1 * self.series.len().div_ceil(PANELS_ACROSS) as f64,
        );
        let mut document = Document::new()
            .add(Rectangle::new().set("width", "100%").set("height", "100%").set("fill", "white"))
            .add(
                Text::new("Speed against the fastest peer, by size")
                    .set("x", 10)
                    .set("y", 18)
                    .set("font-size", 14),
            );
        for ((name, colour), x) in self.columns.iter().zip(COLOURS).zip((330..).step_by(105)) {
            let dot = Circle::new().set("cx", x).set("cy", 14).set("r", 5).set("fill", colour);
            document = document.add(dot).add(Text::new(name).set("x", x + 10).set("y", 18));
        }
        for (index, series) in self.series.iter().enumerate() {
            let (x, y) = (
                (index % PANELS_ACROSS) as f64 * PANEL.0,
                top + (index / PANELS_ACROSS) as f64 * PANEL.1,
            );
            document = document.add(series.draw().set("transform", format!("translate({x} {y})")));
        }
        let document = document
            .set("viewBox", (0, 0, size.0, size.1))
            .set("width", size.0)
            .set("height", size.1);
        format!("{}\n", document.set("font-family", "sans-serif").set("font-size", 11))
    }
}
