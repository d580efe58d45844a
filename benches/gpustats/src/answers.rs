//! Judges what an emulated dispatch wrote.

use planecast::_gpustats::{Image, QueryKind, gather};
use planecast::ask::{Closest, Distances, Overlaps};
use planecast::verify::{self, Report};
use planecast::{Hit, HitLists};

use crate::sample::{MAX_HITS, Sample};

pub struct Verdict {
    /// The rays that are wrong or unfinished.
    pub wrong: usize,
    /// Each reason to fail, in words.
    pub faults: Vec<String>,
}

impl Verdict {
    pub fn new(sample: &Sample, image: &Image) -> Self {
        // `verify` has no word for an unfinished count, and would take it for a hit.
        let (finished, unfinished): (Vec<usize>, Vec<usize>) =
            sample.cast.iter().partition(|&&ray| image.is_finished(ray));
        let report = verify_rays(sample, image, &finished);

        let (rays, mut faults) = (sample.cast.len(), Vec::new());
        if let Some(first) = report.first_wrong().first() {
            let (wrong, reason) = (report.wrong(), first.reason());
            faults.push(format!("{wrong} of {rays} rays are wrong; in the first, {reason}"));
        }
        if let Some(error) = report.error() {
            faults.push(format!("the answers could not be checked: {error}"));
        }
        if !unfinished.is_empty() {
            faults.push(format!("{} of {rays} rays are unfinished", unfinished.len()));
        }
        let (signed_off, ran) = (image.signed_off(), sample.workgroups.len());
        if signed_off as usize != ran {
            faults.push(format!(
                "the proof counts {signed_off} workgroups where {ran} ran; each must call `sign_off` once"
            ));
        }
        Self { wrong: report.wrong() + unfinished.len(), faults }
    }
}

fn verify_rays(sample: &Sample, image: &Image, indices: &[usize]) -> Report {
    let Sample { scene, query, .. } = sample;
    // A fan must stay one, since the device rounds its rays in its own way.
    let is_whole = indices.iter().copied().eq(0..sample.rays.as_rays().len());
    let rays = if is_whole { sample.rays.clone() } else { gather(sample.rays.as_rays(), indices) };
    match sample.kind {
        QueryKind::Sum => verify::Reference::new(scene).sum(query, rays.as_rays(), &image.sums()),
        QueryKind::Count => {
            let counts: Vec<u32> = indices.iter().map(|&ray| image.counts()[ray]).collect();
            verify::Reference::new(scene).count(query, rays.as_rays(), &counts)
        }
        QueryKind::Nearest | QueryKind::Closest => {
            let hits: Vec<Hit> = indices.iter().map(|&ray| image.hits()[ray]).collect();
            match sample.kind {
                QueryKind::Nearest => verify::nearest(scene, query, rays.as_rays(), &hits),
                _ => verify::Reference::new(scene).check(Closest(*query), rays.as_rays(), &hits),
            }
        }
        QueryKind::Distance => {
            let distances: Vec<f32> =
                indices.iter().map(|&ray| f32::from_bits(image.counts()[ray])).collect();
            verify::Reference::new(scene).check(Distances(*query), rays.as_rays(), &distances)
        }
        QueryKind::Any => {
            let hits: Vec<bool> = indices.iter().map(|&ray| image.counts()[ray] != 0).collect();
            verify::any(scene, query, rays.as_rays(), &hits)
        }
        QueryKind::All | QueryKind::Overlaps => {
            let mut lists = HitLists::new();
            for &ray in indices {
                let count = image.counts()[ray] as usize;
                lists
                    .push(&image.hits()[ray * MAX_HITS..][..count.min(MAX_HITS)], count > MAX_HITS);
            }
            match sample.kind {
                QueryKind::All => verify::all(scene, query, rays.as_rays(), &lists),
                _ => verify::Reference::new(scene).check(Overlaps(*query), rays.as_rays(), &lists),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dispatch_that_never_ran_is_wrong_throughout_and_has_no_proof() {
        for kind in QueryKind::KINDS.into_iter().filter(|&kind| kind != QueryKind::Sum) {
            let workload: crate::workload::Workload =
                format!("rects:n=10/{}", kind.name()).parse().unwrap();
            let sample = Sample::new(&workload).unwrap();
            let image = Image::new(
                &sample.scene,
                &sample.query,
                kind,
                sample.rays.as_rays(),
                workload.stack,
            );
            let Verdict { wrong, faults } = Verdict::new(&sample, &image.unwrap());
            assert_eq!(wrong, 4096);
            assert_eq!(faults[0], "4096 of 4096 rays are unfinished");
            assert!(faults[1].starts_with("the proof counts 0 workgroups where 64 ran"));
        }
    }
}
