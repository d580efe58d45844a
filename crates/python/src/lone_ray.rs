//! A short way for one ray, which takes far less time than cutting a cast into blocks.

use bytemuck::{cast_slice, pod_read_unaligned};
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyUntypedArray};
use planecast::named::{Scalar, Spec};
use planecast::{Backend, Query, Runner, WorldRays};
use pollster::block_on;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyTuple};

use crate::errors::OrRaise;
use crate::needs::Deferred;
use crate::process::{self, Workers};
use crate::snapshot::Snapshot;
use crate::watch;

type Any<'py> = Bound<'py, PyAny>;
/// `t_min`, `t_max`, `mask`, `cull_back` and `touching`, as the user gave them.
pub type Limits<'py> = (Any<'py>, Any<'py>, Any<'py>, Any<'py>, Any<'py>);

/// An array of one number, or what a `Hits` is made from. It is `None` for all that the long way must
/// deal with: more rays, limits that are no plain numbers, a warning, or a costly ray.
pub fn cast<'py>(
    (snapshot, is_single): (Snapshot, bool),
    name: &str,
    [start, direction]: [&Bound<'py, PyUntypedArray>; 2],
    limits: Limits<'py>,
) -> PyResult<Option<Any<'py>>> {
    let (py, mut spec) = (start.py(), Spec::new(name).or_raise()?);
    let (Some(point), Some(heading), Some(query)) =
        (vector(start), vector(direction), query(limits))
    else {
        return Ok(None);
    };
    spec.query = query;
    let rays = match is_single {
        true => WorldRays::from_raw([point.map(|it| it as f32)], [heading]),
        false => WorldRays::from_raw([point], [heading]),
    };
    let caster = process::caster(py, Backend::Cpu)?;
    let (Snapshot { world, debts, .. }, rays) = (&snapshot, rays.or_raise()?);
    let cast = |token| {
        let caster = caster.with_cancel_token(token);
        let cast = || block_on(spec.cast(world, Runner::Caster(&caster), rays, None)).or_raise();
        Workers::Caller.detach(py, || debts.settle(world, &[Deferred::Trees], cast))
    };
    let Some(mut answers) = watch::attempt(py, cast)? else { return Ok(None) };
    let shape: &[usize] = if start.ndim().max(direction.ndim()) == 1 { &[] } else { &[1] };
    let (mut rough, mut normal) = ([0; 6], [[0.0; 3]]);
    let rough = &mut rough[..snapshot.rough_words()];
    answers.hits_mut().into_iter().for_each(|hits| snapshot.finish(hits, rough, &mut normal));
    let record = answers.records();
    match spec.kind.scalar() {
        _ if answers.doubt().is_some() => return Ok(None),
        Some(Scalar::Flag) => array(py, &[record[0] != 0], shape),
        Some(Scalar::F32) => array(py, &[pod_read_unaligned::<f32>(record)], shape),
        Some(_) => array(py, &[pod_read_unaligned::<u32>(record)], shape),
        None => {
            let [words, rough] =
                [cast_slice(record), &*rough].map(|it| PyArray1::from_slice(py, it));
            let normal = PyArray1::from_slice(py, &normal[0]);
            (PyTuple::new(py, shape)?, words, rough, normal, snapshot).into_bound_py_any(py)
        }
    }
    .map(Some)
}

fn array<'py, T: Element>(py: Python<'py>, items: &[T], shape: &[usize]) -> PyResult<Any<'py>> {
    Ok(PyArray1::from_slice(py, items).reshape(shape)?.into_any())
}

fn query((t_min, t_max, mask, cull_back, touching): Limits<'_>) -> Option<Query> {
    let query = Query::new().with_t_min(number(&t_min)? as f32).with_t_max(number(&t_max)? as f32);
    let query = query.with_mask(mask.cast_exact::<PyInt>().ok()?.extract().ok()?);
    Some(query.with_cull_back(cull_back.extract().ok()?).with_touching(touching.extract().ok()?))
}

fn vector(array: &Bound<'_, PyUntypedArray>) -> Option<[f64; 3]> {
    let list = || array.call_method0(pyo3::intern!(array.py(), "tolist")).ok();
    match array.shape() {
        [3] => list()?.extract().ok(),
        [1, 3] => list()?.get_item(0).ok()?.extract().ok(),
        _ => None,
    }
}

fn number(value: &Any<'_>) -> Option<f64> {
    let is_plain = value.is_instance_of::<PyFloat>() || value.is_exact_instance_of::<PyInt>();
    is_plain.then(|| value.extract().ok())?
}
