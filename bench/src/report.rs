//! The table, in Markdown.

use crate::row::{Amount, Row};
use gpuproxy_cli::figures::rounded;
use std::time::Duration;

pub struct Column {
    pub name: String,
    pub ours: bool,
}

pub struct Report {
    columns: Vec<Column>,
}

impl Report {
    pub fn start(columns: Vec<Column>) -> Self {
        let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
        println!(
            "\n| Work | {} | Ratio |\n|---|{}---|",
            names.join(" | "),
            "--:|".repeat(names.len())
        );
        Self { columns }
    }

    pub fn print(&self, row: &Row, times: &[Option<Duration>]) {
        self.print_figures(&row.name, row.amount, row.against, times);
    }

    pub fn print_figures(
        &self,
        name: &str,
        amount: Amount,
        against: Option<&str>,
        times: &[Option<Duration>],
    ) {
        let (unit, figure): (_, &dyn Fn(f64) -> f64) = match amount {
            Amount::Bytes(bytes) => ("GB/s", &move |seconds| bytes as f64 / seconds / 1e9),
            Amount::Flops(count) => ("GFLOP/s", &move |seconds| count as f64 / seconds / 1e9),
            Amount::Operations(count) => ("us", &move |seconds| seconds * 1e6 / count as f64),
            Amount::Fraction => ("%", &|part| part * 100.0),
        };
        let cell = |time: &Option<Duration>| {
            time.map_or(String::new(), |time| rounded(figure(time.as_secs_f64())))
        };
        let cells: Vec<_> = times.iter().map(cell).collect();

        let timed =
            || self.columns.iter().zip(times).filter_map(|(column, time)| Some((column, (*time)?)));
        let peers =
            || timed().filter(|(column, _)| !column.ours && !matches!(amount, Amount::Fraction));
        let named = peers().find(|(column, _)| Some(column.name.as_str()) == against);
        let ratios = named.or(peers().min_by_key(|&(_, time)| time)).map(|(peer, theirs)| {
            let ours = timed().filter(|(column, _)| column.ours);
            let each: Vec<_> = ours
                .map(|(_, ours)| format!("{}x", rounded(theirs.div_duration_f64(ours))))
                .collect();
            format!("{} {}", each.join(", "), peer.name)
        });
        println!("| {name}, {unit} | {} | {} |", cells.join(" | "), ratios.unwrap_or_default());
    }
}
