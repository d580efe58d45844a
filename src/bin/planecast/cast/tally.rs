//! What the user should hear of a run besides its rows. Each thing is said once, at the end.

use planecast::named::Answers;
use planecast::verify::Report;
use planecast::{Fallback, Origin, WorldHits};

use super::block::{Block, Occurrences};
use super::frame::Frame;
use crate::console::{counted, spell};
use crate::failure::Failure;

#[derive(Default)]
pub struct Tally<'a> {
    frame: Frame<'a>,
    /// Where one of the first rays began.
    start: Option<[f64; 3]>,
    doubt: Option<String>,
    invalid: Occurrences,
    truncated: Occurrences,
    gpu_rays: u64,
    cpu_rays: u64,
    unfinished_rays: u64,
    /// The first reason for falling back, and the rays that fell back for any reason.
    fallback: Option<(Fallback, u64)>,
    /// `None` without `--verify`.
    report: Option<Report>,
}

impl<'a> Tally<'a> {
    pub fn new(verifies: bool, frame: Frame<'a>) -> Self {
        Self { frame, report: verifies.then(Report::default), ..Self::default() }
    }

    pub fn note_block(&mut self, block: &Block) {
        self.start = self.start.or_else(|| block.rays.first_start());
        self.invalid.add(block.first, block.invalid);
    }

    /// Counts a cast, whose rays are numbered from `first`.
    pub fn note_answers(&mut self, first: u64, answers: &Answers<'_>) {
        if let Some(lists) = answers.hits().and_then(WorldHits::lists) {
            self.truncated.add(
                first,
                Occurrences::among((0..lists.len()).map(|ray| lists.is_truncated(ray))),
            );
        }
        self.doubt = self.doubt.take().or(answers.doubt().map(str::to_owned));
        let run = answers.run();
        self.gpu_rays += run.gpu_rays() as u64;
        self.cpu_rays += run.cpu_rays() as u64;
        self.unfinished_rays += run.unfinished_rays() as u64;
        if let Some(why) = run.fallback() {
            self.fallback.get_or_insert_with(|| (why.clone(), 0)).1 += run.cpu_rays() as u64;
        }
        run.report().into_iter().for_each(|report| self.note_report(first, report.clone()));
    }

    fn note_report(&mut self, first: u64, report: Report) {
        self.report.get_or_insert_default().append_from(first as usize, report);
    }

    /// The lines for standard error, given how the stream of rows ended.
    ///
    /// # Errors
    /// [`Failure::WrongResult`], with the whole report, if verification did not pass. That comes
    /// before the stream's own failure, which for a closed pipe would be status 0.
    pub fn conclude(&self, streamed: Result<(), Failure>) -> Result<Vec<String>, Failure> {
        let Self { gpu_rays, cpu_rays, .. } = self;
        let verdict = self.report.as_ref().map(|report| {
            format!(
                "verification {report}\n{gpu_rays} cast on the adapter and {cpu_rays} on the CPU"
            )
        });
        if self.report.as_ref().is_some_and(|report| !report.passed()) {
            let origin =
                Some(self.frame.origin).filter(|&origin| origin != Origin::ZERO).map(|it| {
                    format!("positions are measured from the origin {}", spell(it.position()))
                });
            let lines: Vec<_> = verdict.into_iter().chain(origin).collect();
            return Err(Failure::wrong_result(lines.join("\n")));
        }
        streamed?;
        let lines = [
            self.doubt.as_ref().map(|doubt| format!("warning: {doubt}")),
            self.invalid.warning("had a non-finite value or no direction"),
            self.truncated.warning("had more hits than --max-hits kept"),
            self.fallback.as_ref().map(|(why, rays)| {
                format!("note: {} fell back to the CPU: {why}", counted(*rays, "ray"))
            }),
            (self.unfinished_rays > 0).then(|| {
                let rays = counted(self.unfinished_rays, "ray");
                format!("note: the CPU redid {rays} that met too many shapes for the GPU")
            }),
            verdict,
            self.report.as_ref().filter(|report| !report.is_conclusive()).map(|report| {
                let remedy = self.frame.remedy(report, self.start);
                format!("warning: most rays were borderline or undecidable, so little was verified; {remedy}")
            }),
        ];
        Ok(lines.into_iter().flatten().collect())
    }
}

#[cfg(test)]
mod tests {
    use planecast::{Plane, Ray, verify};

    use super::*;

    #[test]
    fn a_wrong_result_in_a_later_block_is_status_3_and_keeps_its_number() {
        let ground = Plane::from_raw([0.0, 1.0, 0.0], 0.0);
        let rays = [Ray::new([0.0, 5.0, 0.0], [0.0, -1.0, 0.0]); 2];
        let origin = Origin::new([7000.0, 0.0, 0.5]).unwrap();
        let mut tally = Tally::new(true, Frame { origin, ..Frame::default() });
        tally.note_report(0, verify::plane(&ground, &rays, &[5.0, 5.0]));
        assert!(tally.conclude(Ok(())).unwrap()[0].starts_with("verification passed: 2 rays"));
        assert_eq!(tally.conclude(Err(Failure::ClosedPipe)), Err(Failure::ClosedPipe));

        tally.note_report(2, verify::plane(&ground, &rays, &[5.0, 5.01]));
        let failure = tally.conclude(Ok(())).unwrap_err();
        assert_eq!(failure.exit_status(), 3);
        assert!(failure.to_string().contains("\nray 3: "), "{failure}");
        assert!(failure.to_string().ends_with("from the origin 7000,0,0.5"), "{failure}");
        assert_eq!(tally.conclude(Err(Failure::ClosedPipe)), Err(failure));
    }
}
