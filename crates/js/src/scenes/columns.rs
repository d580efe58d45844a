//! From a block's answers to columns, by the names that the results have.

use bytemuck::cast_slice;
use planecast::named::{Answers, Kind, Scalar};
use planecast::{Arrival, Hit, Sum, WorldHits, WorldRays};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// That of `lib/table.ts`. It gets a view of each slice, so a column is copied only once.
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "object")]
    pub type Table;
    #[wasm_bindgen(method)]
    pub fn expect(this: &Table, share: f64, are_lists: bool);
    #[wasm_bindgen(method, catch, js_name = append)]
    fn flags(this: &Table, name: &str, part: &[u8]) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = append)]
    fn words(this: &Table, name: &str, part: &[u32]) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = append)]
    fn singles(this: &Table, name: &str, part: &[f32]) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = append)]
    fn doubles(this: &Table, name: &str, part: &[f64]) -> Result<(), JsValue>;
}

type Appended = Result<(), JsValue>;

impl Table {
    /// A column of a value for each row is named `values`.
    pub fn append(
        &self,
        answers: &Answers<'_>,
        kind: &Kind,
        rays: &WorldRays<'_>,
        include: &[String],
    ) -> Appended {
        let records = answers.records();
        match (answers.hits(), kind.scalar()) {
            (Some(hits), _) => self.hits(hits).and_then(|()| self.surfaces(hits, rays, include)),
            (_, Some(Scalar::Flag)) => self.flags("values", records),
            (_, Some(Scalar::F32)) => self.singles("values", cast_slice(records)),
            (_, Some(_)) => self.words("values", cast_slice(records)),
            (_, None) => {
                let sums: &[Sum] = cast_slice(records);
                self.words("hits", &each(sums, |it| it.hits()))?;
                self.singles("weight", &each(sums, |it| it.weight()))
            }
        }
    }

    fn hits(&self, found: &WorldHits<'_>) -> Appended {
        let hits = found.hits();
        self.flags("hit", &each(hits, |it| it.is_hit().into()))?;
        self.singles("t", &each(hits, t_of))?;
        self.words("shape", &each(hits, |it| it.shape().map_or(u32::MAX, |it| it.index())))?;
        self.words("primitive", &each(hits, Hit::primitive))?;
        self.singles("uv", each(hits, Hit::uv).as_flattened())?;
        self.flags("front", &each(hits, |it| it.is_front().into()))?;
        let Some(lists) = found.lists() else { return Ok(()) };
        self.words("counts", &Vec::from_iter(lists.iter().map(|it| it.len() as u32)))?;
        let truncated = (0..lists.len()).map(|ray| lists.is_truncated(ray).into());
        self.flags("truncated", &Vec::from_iter(truncated))
    }

    fn surfaces(
        &self,
        found: &WorldHits<'_>,
        rays: &WorldRays<'_>,
        include: &[String],
    ) -> Appended {
        let (hits, world) = (found.hits(), found.world());
        let locator = world.locator(if include.is_empty() { 0 } else { hits.len() });
        include.iter().try_for_each(|name| match &**name {
            "point" => {
                let points = located(found, [f64::NAN; 3], |at, hit| locator.point_at(at, hit));
                self.doubles(name, points.as_flattened())
            }
            "spawn" => {
                let points = located(found, [f64::NAN; 3], |at, hit| world.spawn_at(at, hit));
                self.doubles(name, points.as_flattened())
            }
            "normal" => {
                let normals = located(found, [0.0; 3], |at, hit| locator.normal_at(at, hit));
                self.singles(name, normals.as_flattened())
            }
            _ => {
                let arrivals = found.arrivals();
                let depth = |(row, hit)| rays.depth(arrivals.ray(row), t_of(hit));
                self.singles(name, &Vec::from_iter(hits.iter().enumerate().filter_map(depth)))
            }
        })
    }
}

fn t_of(hit: &Hit) -> f32 {
    // As integers, which engines choose between without a branch.
    f32::from_bits(if hit.is_hit() { hit.t().to_bits() } else { f32::INFINITY.to_bits() })
}

/// Small functions get optimised sooner, since engines compile each on its own.
#[inline(never)]
fn located<T: Copy>(
    found: &WorldHits<'_>,
    of_miss: T,
    find: impl Fn(&Arrival, &Hit) -> Option<T>,
) -> Vec<T> {
    let (hits, arrivals) = (found.hits(), found.arrivals());
    // Listed without a branch, which scattered rays would make a toss-up.
    let (mut rows, mut len) = (vec![0; hits.len()], 0);
    for (row, hit) in hits.iter().enumerate() {
        rows[len] = row;
        len += usize::from(hit.is_hit());
    }
    let mut column = vec![of_miss; hits.len()];
    for &row in &rows[..len] {
        if let Some(found) = find(&arrivals.get(row, &hits[row]), &hits[row]) {
            column[row] = found;
        }
    }
    column
}

fn each<Row, T>(rows: &[Row], field: impl Fn(&Row) -> T) -> Vec<T> {
    rows.iter().map(field).collect()
}
