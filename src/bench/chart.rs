//! Draws sweeps as SVG: one panel for each, all on the same logarithmic axes.

use super::{Path, Row, Sweep};

const COLUMNS: usize = 3;
const PANEL: [f64; 2] = [340.0, 280.0];
/// The plot's place in its panel: left, top, right and bottom.
const PLOT: [f64; 4] = [62.0, 48.0, 322.0, 230.0];
const HEADER: f64 = 62.0;
const NARROWEST: f64 = 2.0 * PANEL[0];

/// Two colours that stay apart for colour-blind readers.
const LINES: [(Path, &str); 2] = [(Path::Cpu, "#0072b2"), (Path::GpuEndToEnd, "#d55e00")];
const STYLE: &str =
    "text{font:12px sans-serif;fill:#444}.title{font-weight:bold;font-size:14px;fill:#111}";

/// An SVG document that plots rays a second against batch size, with a titled panel for each sweep.
/// `caption` should name the machine.
pub fn chart<'a>(caption: &str, sweeps: impl IntoIterator<Item = (&'a str, &'a Sweep)>) -> String {
    let sweeps: Vec<_> = sweeps.into_iter().collect();
    let rows = || sweeps.iter().flat_map(|(_, sweep)| sweep.rows());
    let axes = [
        Axis::around(rows().map(|row| row.rays() as f64), PLOT[0], PLOT[2]),
        Axis::around(rows().map(Row::rays_per_second), PLOT[3], PLOT[1]),
    ];
    let width = NARROWEST.max(PANEL[0] * sweeps.len().min(COLUMNS) as f64);
    let height = HEADER + PANEL[1] * sweeps.len().div_ceil(COLUMNS) as f64;

    let mut svg = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
        ),
        format!(r#"<style>{STYLE}</style><rect width="{width}" height="{height}" fill="white"/>"#),
        text([16.0, 24.0], "", caption),
    ];
    for (index, (path, colour)) in LINES.into_iter().enumerate() {
        let left = 16.0 + 80.0 * index as f64;
        svg.push(line(&[[left, 44.0], [left + 22.0, 44.0]], colour, r#"stroke-width="2""#));
        svg.push(text([left + 28.0, 48.0], "", &path.to_string()));
    }
    for (index, (title, sweep)) in sweeps.iter().enumerate() {
        let (x, y) = (PANEL[0] * (index % COLUMNS) as f64, PANEL[1] * (index / COLUMNS) as f64);
        svg.push(format!(r#"<g transform="translate({x} {})">"#, HEADER + y));
        draw_grid(&mut svg, &axes);
        draw_sweep(&mut svg, &axes, title, sweep);
        svg.push("</g>".to_owned());
    }
    svg.join("\n") + "\n</svg>\n"
}

fn draw_grid(svg: &mut Vec<String>, [across, up]: &[Axis; 2]) {
    let [left, top, right, bottom] = PLOT;
    let centred = r#"text-anchor="middle""#;
    for (x, label) in across.ticks() {
        svg.push(line(&[[x, top], [x, bottom]], "#e4e4e4", ""));
        svg.push(text([x, bottom + 16.0], centred, &label));
    }
    for (y, label) in up.ticks() {
        svg.push(line(&[[left, y], [right, y]], "#e4e4e4", ""));
        svg.push(text([left - 6.0, y + 4.0], r#"text-anchor="end""#, &label));
    }
    svg.push(text([left.midpoint(right), bottom + 34.0], centred, "rays in a batch"));
    let upright = format!(r#"{centred} transform="rotate(-90)""#);
    svg.push(text([-top.midpoint(bottom), 18.0], &upright, "rays a second"));
}

fn draw_sweep(svg: &mut Vec<String>, [across, up]: &[Axis; 2], title: &str, sweep: &Sweep) {
    let [left, top, _, bottom] = PLOT;
    let verdict = match sweep.crossover() {
        Some(rays) => {
            let x = across.place(rays as f64);
            svg.push(line(&[[x, top], [x, bottom]], "#444", r#"stroke-dasharray="4 3""#));
            format!("the GPU leads from {rays} rays")
        }
        None if sweep.of(Path::GpuEndToEnd).next().is_none() => "no GPU was timed".to_owned(),
        None => "no crossover".to_owned(),
    };
    svg.push(text([left, top - 26.0], r#"class="title""#, title));
    svg.push(text([left, top - 10.0], "", &verdict));
    for (path, colour) in LINES {
        let place = |row: &Row| [across.place(row.rays() as f64), up.place(row.rays_per_second())];
        let points: Vec<_> = sweep.of(path).map(place).collect();
        svg.push(line(&points, colour, r#"stroke-width="2""#));
        for [x, y] in points {
            svg.push(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.5" fill="{colour}"/>"#));
        }
    }
}

/// Whole powers of ten, laid from `start` to `end`.
struct Axis {
    lowest: i32,
    highest: i32,
    start: f64,
    end: f64,
}

impl Axis {
    fn around(values: impl Iterator<Item = f64>, start: f64, end: f64) -> Self {
        let powers: Vec<f64> = values.map(f64::log10).collect();
        let lowest = powers.iter().map(|power| power.floor() as i32).min().unwrap_or(0);
        let highest = powers.iter().map(|power| power.ceil() as i32).fold(lowest + 1, i32::max);
        Self { lowest, highest, start, end }
    }

    fn place(&self, value: f64) -> f64 {
        let share =
            (value.log10() - f64::from(self.lowest)) / f64::from(self.highest - self.lowest);
        self.start + share * (self.end - self.start)
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        (self.lowest..=self.highest).map(|power| {
            let thousands = (power / 3).clamp(0, 4);
            let prefix = ["", "k", "M", "G", "T"][thousands as usize];
            let label = format!("{}{prefix}", 10_f64.powi(power - 3 * thousands));
            (self.place(10_f64.powi(power)), label)
        })
    }
}

fn line(points: &[[f64; 2]], colour: &str, attributes: &str) -> String {
    let points: Vec<_> = points.iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
    let points = points.join(" ");
    format!(r#"<polyline points="{points}" fill="none" stroke="{colour}" {attributes}/>"#)
}

fn text([x, y]: [f64; 2], attributes: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!(r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{words}</text>"#)
}
