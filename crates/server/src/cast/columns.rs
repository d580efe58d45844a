//! A table as a JSON object of columns. It is written as the client takes it, and never held whole.

use std::convert::Infallible;
use std::io::Write;

use axum::body::Body;
use futures::{StreamExt, stream};
use planecast::named::{Answers, Cell, Field, Points};
use utoipa::ToSchema;

/// The cells that are written before other connections get a turn.
const CELLS_IN_A_TURN: usize = 1 << 12;

/// An array for each of the command line's columns, with null where its cell is empty or not finite.
/// A `distance` of −∞ is the lowest float32 instead, so that it keeps its sign.
#[derive(ToSchema)]
#[schema(value_type = HashMap<String, Vec<Option<f64>>>)]
pub struct Columns(pub Answers<'static>);

impl Columns {
    pub fn body(self) -> Body {
        let (rows, fields) = (self.0.len(), self.0.fields());
        let columns =
            fields.iter().flat_map(|&it| (0..it.names.len()).map(move |index| (it, index)));
        let (columns, turns) = (Vec::from_iter(columns), rows.div_ceil(CELLS_IN_A_TURN).max(1));
        let (steps, is_small) = (columns.len() * turns, columns.len() * rows <= CELLS_IN_A_TURN);
        let texts = (0..steps).map(move |step| {
            let (Self(answers), mut text) = (&self, Vec::from(if step == 0 { "{" } else { "" }));
            write(answers, columns[step / turns], step % turns * CELLS_IN_A_TURN, &mut text)
                .expect("a vector takes any bytes");
            if step % turns == turns - 1 {
                text.extend(if step == steps - 1 { &b"]}\n"[..] } else { b"]," });
            }
            text
        });
        if is_small {
            return Vec::from_iter(texts.flatten()).into();
        }
        Body::from_stream(stream::iter(texts).then(|text| async {
            tokio::task::yield_now().await;
            Ok::<_, Infallible>(text)
        }))
    }
}

/// One turn's cells, from row `first` on.
fn write(
    answers: &Answers<'_>,
    (field, index): (Field, usize),
    first: usize,
    text: &mut Vec<u8>,
) -> std::io::Result<()> {
    if first == 0 {
        write!(text, "\"{}\":[", field.names[index])?;
    }
    let column =
        answers.column(&field, first..answers.len().min(first + CELLS_IN_A_TURN), 0, Points::Text);
    for row in 0..column.len() {
        text.extend((first + row > 0).then_some(b','));
        match column.cell(row, index) {
            Some(Cell::Whole(number)) => serde_json::to_writer(&mut *text, &number)?,
            Some(Cell::Single(f32::NEG_INFINITY)) if field.names[index] == "distance" => {
                serde_json::to_writer(&mut *text, &f32::MIN)?;
            }
            Some(Cell::Single(number)) => serde_json::to_writer(&mut *text, &number)?,
            Some(Cell::Double(number)) => serde_json::to_writer(&mut *text, &number)?,
            None => text.extend(b"null"),
        }
    }
    Ok(())
}
