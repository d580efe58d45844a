//! From a block's answers to typed arrays, by the names that the results have.

use bytemuck::{Pod, cast_slice};
use js_sys::{Float32Array, Float64Array, Object, Reflect, Uint8Array, Uint32Array};
use planecast::named::{Answers, Kind, Scalar};
use planecast::{Arrival, Hit, Sum, WorldHits, WorldRays};
use wasm_bindgen::JsValue;

/// A plain object.
#[derive(Default)]
pub struct Fields(pub Object);

impl Fields {
    pub fn with(self, name: &str, value: impl Into<JsValue>) -> Self {
        let _ = Reflect::set(&self.0, &name.into(), &value.into());
        self
    }
}

/// A column of a value for each row is named `values`.
pub fn columns(
    answers: &Answers<'_>,
    kind: &Kind,
    rays: &WorldRays<'_>,
    include: &[String],
) -> Fields {
    let (fields, records) = (Fields::default(), answers.records());
    match (answers.hits(), kind.scalar()) {
        (Some(hits), _) => of_hits(hits, rays, include),
        (_, Some(Scalar::Flag)) => fields.with("values", Uint8Array::from(records)),
        (_, Some(Scalar::F32)) => fields.with("values", singles(records)),
        (_, Some(_)) => fields.with("values", Uint32Array::from(cast_slice::<_, u32>(records))),
        (_, None) => {
            let sums: &[Sum] = cast_slice(records);
            let hits = Uint32Array::from(&*each(sums, |it| it.hits()));
            fields.with("hits", hits).with("weight", singles(&each(sums, |it| it.weight())))
        }
    }
}

fn of_hits(found: &WorldHits<'_>, rays: &WorldRays<'_>, include: &[String]) -> Fields {
    let (hits, world) = (found.hits(), found.world());
    let flags = |flag: fn(&Hit) -> bool| Uint8Array::from(&*each(hits, |it| u8::from(flag(it))));
    let shapes = each(hits, |it| it.shape().map_or(u32::MAX, |it| it.index()));
    let mut fields = Fields::default()
        .with("hit", flags(Hit::is_hit))
        .with("t", singles(&each(hits, t_of)))
        .with("shape", Uint32Array::from(&*shapes))
        .with("primitive", Uint32Array::from(&*each(hits, Hit::primitive)))
        .with("uv", singles(&each(hits, Hit::uv)))
        .with("front", flags(Hit::is_front));
    let locator = world.locator(hits.len());
    for name in include {
        let points = |rows: Vec<[f64; 3]>| Float64Array::from(rows.as_flattened()).into();
        let column: JsValue = match &**name {
            "point" => points(located(found, [f64::NAN; 3], |at, hit| locator.point_at(at, hit))),
            "spawn" => points(located(found, [f64::NAN; 3], |at, hit| world.spawn_at(at, hit))),
            "normal" => {
                singles(&located(found, [0.0; 3], |at, hit| locator.normal_at(at, hit))).into()
            }
            _ => {
                let arrivals = found.arrivals();
                let depth = |(row, hit): (_, &Hit)| rays.depth(arrivals.ray(row), t_of(hit));
                singles(&Vec::from_iter(hits.iter().enumerate().filter_map(depth))).into()
            }
        };
        fields = fields.with(name, column);
    }
    let Some(lists) = found.lists() else { return fields };
    let counts = Vec::from_iter(lists.iter().map(|it| it.len() as u32));
    let truncated = Vec::from_iter((0..lists.len()).map(|ray| u8::from(lists.is_truncated(ray))));
    fields
        .with("counts", Uint32Array::from(&*counts))
        .with("truncated", Uint8Array::from(&*truncated))
}

fn t_of(hit: &Hit) -> f32 {
    if hit.is_hit() { hit.t() } else { f32::INFINITY }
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

fn singles<T: Pod>(rows: &[T]) -> Float32Array {
    cast_slice::<_, f32>(rows).into()
}
