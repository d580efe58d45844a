//! A table as a JSON object of columns. It is written as the client takes it, and never held whole.

use std::convert::Infallible;
use std::io::Write;

use axum::body::Body;
use futures::{StreamExt, stream};
use serde::Serialize;
use utoipa::ToSchema;

/// The cells that are written before other connections get a turn.
const CELLS_IN_A_TURN: usize = 1 << 12;

/// An array for each of the command line's columns, with null where its cell is empty.
///
/// | Route | Columns |
/// |---|---|
/// | `plane` | `ray`, `hit`, `t`, `x`, `y`, `z` |
/// | `nearest`, `all` | Those, and `shape`, `primitive`, `u`, `v`, `front` |
/// | `any` | `ray`, `hit`; for sums `origin`, `hits`, `weight` |
/// | `count` | `ray`, `count` |
#[derive(ToSchema)]
#[schema(value_type = HashMap<String, Vec<Option<f64>>>)]
pub struct Columns(pub Vec<(&'static str, Column)>);

/// Gives a row's cell.
pub type Column = Box<dyn Fn(usize) -> Option<Cell> + Send + Sync>;

/// A number that is not finite is written as null.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Cell {
    Whole(u64),
    Single(f32),
    Double(f64),
}

impl Columns {
    /// There must be at least one.
    pub fn body(self, rows: usize) -> Body {
        // Each column has a step for its name too.
        let steps = self.0.len() * (rows + 1);
        let text = move |first: usize| {
            let (mut text, end) = (Vec::new(), steps.min(first + CELLS_IN_A_TURN));
            (first..end)
                .for_each(|step| self.write(step / (rows + 1), step % (rows + 1), &mut text));
            text.extend(if end == steps { &b"]}\n"[..] } else { b"" });
            text
        };
        if steps <= CELLS_IN_A_TURN {
            return text(0).into();
        }
        let turns = stream::iter((0..steps).step_by(CELLS_IN_A_TURN).map(text));
        Body::from_stream(turns.then(|text| async {
            tokio::task::yield_now().await;
            Ok::<_, Infallible>(text)
        }))
    }

    fn write(&self, column: usize, step: usize, text: &mut Vec<u8>) {
        let (name, cell) = &self.0[column];
        let written = match step.checked_sub(1) {
            None => write!(text, "{}\"{name}\":[", if column == 0 { "{" } else { "]," }),
            Some(row) => {
                text.extend((row > 0).then_some(b','));
                serde_json::to_writer(text, &cell(row)).map_err(Into::into)
            }
        };
        written.expect("a vector takes any bytes");
    }
}
