//! Bar charts, as SVG.

use svg::Document;
use svg::node::element::{Group, Line, Rectangle, Text};

const WIDTH: f64 = 760.0;
/// Where the bars start, and how long they can be.
const BARS: (f64, f64) = (290.0, 330.0);
const ROW: f64 = 22.0;

pub struct Bar {
    pub name: String,
    pub value: f64,
    /// Is written at its end.
    pub figure: String,
}

/// Bars on one scale.
pub struct Panel {
    pub title: String,
    pub bars: Vec<Bar>,
    /// A value to rule a line at.
    pub par: Option<f64>,
}

impl Panel {
    /// From 0 to 1.
    pub fn length(&self, value: f64) -> f64 {
        value / self.bars.iter().map(|bar| bar.value).fold(f64::MIN_POSITIVE, f64::max)
    }

    /// From its title's line downward.
    fn draw(&self) -> Group {
        let text = |words: &str, x: f64, y: f64| Text::new(words).set("x", x).set("y", y);
        let end = |value| (BARS.0 + BARS.1 * self.length(value)).round();
        let mut group = Group::new().add(text(&self.title, 12.0, 0.0).set("font-weight", "bold"));
        if let Some(par) = self.par {
            let line = Line::new().set("x1", end(par)).set("x2", end(par)).set("y1", 6);
            group =
                group.add(line.set("y2", ROW * self.bars.len() as f64 + 8.0).set("stroke", "#555"));
        }
        for (bar, row) in self.bars.iter().zip(1..) {
            let y = ROW * f64::from(row);
            let colour =
                if self.par.is_some_and(|par| bar.value < par) { "#c77d2e" } else { "#2e6fc7" };
            let shape = Rectangle::new().set("x", BARS.0).set("y", y - 12.0).set("height", 15);
            group = group
                .add(text(&bar.name, BARS.0 - 8.0, y).set("text-anchor", "end"))
                .add(shape.set("width", (end(bar.value) - BARS.0).max(1.0)).set("fill", colour))
                .add(text(&bar.figure, end(bar.value.max(self.par.unwrap_or(0.0))) + 6.0, y));
        }
        group
    }
}

pub fn draw(panels: &[Panel]) -> String {
    let background =
        Rectangle::new().set("width", "100%").set("height", "100%").set("fill", "white");
    let (mut document, mut top) = (Document::new().add(background), ROW);
    for panel in panels {
        document = document.add(panel.draw().set("transform", format!("translate(0 {top})")));
        top += ROW * (panel.bars.len() as f64 + 1.5);
    }
    let height = top - ROW;
    let document =
        document.set("viewBox", (0, 0, WIDTH, height)).set("width", WIDTH).set("height", height);
    format!("{}\n", document.set("font-family", "sans-serif").set("font-size", 13))
}
