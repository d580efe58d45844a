//! The bound on where a ray meets a plane, and the checks of plane batches.

use super::approx::{Approx, FLUSH, HUGE, Span, Sum, ULP};
use super::beam::Beam;
use super::report::{Fault, Report, Verdict};
use super::sample::Sample;
use crate::error::Error;
use crate::geometry::{OpenEnds, Plane, Planes, Rays};

/// Checks each ray's `enter` against its own error bound: the promise of Fast precision.
///
/// For points and pixels the bound includes the rounding of making the ray on a device. Lists of
/// the wrong length give a report that does not pass.
pub fn plane<'a>(
    planes: impl Into<Planes<'a>>,
    rays: impl Into<Rays<'a>>,
    enter: &[f32],
) -> Report {
    Sample::all(rays).plane(planes.into(), enter)
}

/// Checks that each `enter` has the bits of [`Plane::enter`]: the promise of the CPU and of Exact
/// precision. Any NaN equals any NaN.
///
/// Points and pixels become rays on the host. Lists of the wrong length give a report that does
/// not pass.
pub fn plane_exact<'a>(
    planes: impl Into<Planes<'a>>,
    rays: impl Into<Rays<'a>>,
    enter: &[f32],
) -> Report {
    Sample::all(rays).plane_exact(planes.into(), enter)
}

/// A verdict, or why the result is wrong and what was allowed.
type Judgement = Result<Verdict, (&'static str, Span)>;

impl Sample<'_> {
    pub fn plane(&self, planes: Planes<'_>, enter: &[f32]) -> Report {
        self.check(planes, enter, |plane, index, enter| {
            judge(
                &Equation::from(plane).meet(&Beam::new(&self.rays, index, OpenEnds::Neither)),
                enter,
            )
        })
    }

    pub fn plane_exact(&self, planes: Planes<'_>, enter: &[f32]) -> Report {
        self.check(planes, enter, |plane, index, enter| {
            let expected = plane.enter(&self.rays.at(index));
            if enter.to_bits() == expected.to_bits() || (enter.is_nan() && expected.is_nan()) {
                return Ok(Verdict::CERTAIN);
            }
            Err(("the bits differ from the CPU's", Approx::exact(expected.into()).span()))
        })
    }

    fn check(
        &self,
        planes: Planes<'_>,
        enter: &[f32],
        judge: impl Fn(Plane, usize, f32) -> Judgement + Sync,
    ) -> Report {
        let lengths = Error::check_length("results", self.rays.len(), enter.len());
        if let Err(error) = planes.check_for(&self.rays).and(lengths) {
            return Report::refusal(error);
        }
        let count = |(): &mut (), index: usize, report: &mut Report| {
            let (plane, enter) = (planes.at(index), enter[index]);
            match judge(plane, index, enter) {
                Ok(verdict) => report.count(verdict),
                Err((reason, allowed)) => {
                    report.count_wrong(&self.rays, index, Some(plane), || Fault {
                        reason,
                        found: format!("t = {enter:?}"),
                        allowed: format!("t {allowed}"),
                    })
                }
            }
        };
        self.report(1 << 14, || (), count)
    }
}

#[inline]
fn judge(meeting: &Meeting, enter: f32) -> Judgement {
    match *meeting {
        Meeting::Unknown => Ok(Verdict::Undecidable),
        Meeting::Parallel if enter == 0.0 => Ok(Verdict::CERTAIN),
        Meeting::Parallel => Err(("the ray is parallel to the plane", Approx::ZERO.span())),
        Meeting::At { span, .. } if !span.contains(enter) => {
            let reason = match enter > 0.0 {
                true if span.high < 0.0 => "the plane is behind the ray",
                false if span.low > 0.0 => "a certain hit is reported as a miss",
                _ => "t is outside its error bound",
            };
            Err((reason, span))
        }
        Meeting::At { span, .. } if span.contains(0.0) => Ok(Verdict::Borderline),
        Meeting::At { t, span, .. } => Ok(Verdict::measured(enter, t, span)),
    }
}

/// A plane's normal and distance.
#[derive(Clone, Copy, Debug)]
pub struct Equation(pub [Approx; 4]);

/// Where a ray's line meets a plane.
#[derive(Clone, Copy, Debug)]
pub enum Meeting {
    /// Every product in `direction · normal` has a zero factor.
    Parallel,
    /// The arithmetic may overflow, or divide by next to nothing.
    Unknown,
    At {
        t: f64,
        span: Span,
        front: bool,
    },
}

impl From<Plane> for Equation {
    #[inline]
    fn from(plane: Plane) -> Self {
        let ([x, y, z], input) = (plane.normal(), Approx::input);
        Self([input(x), input(y), input(z), input(plane.distance())])
    }
}

impl Equation {
    /// [`Equation::meet`], but sure of `t = 0` for a ray that starts on the plane with no rounding.
    #[inline]
    pub fn meet_in_scene(&self, beam: &Beam) -> Meeting {
        let [x, y, z] = beam.origin;
        match self.meet(beam) {
            Meeting::At { t: 0.0, front, .. }
                if Approx::dot([x, y, z, Approx::ONE], self.0) == Approx::ZERO =>
            {
                Meeting::At { t: 0.0, span: Approx::ZERO.span(), front }
            }
            meeting => meeting,
        }
    }

    /// Bounds `t = (−origin · normal − distance) / (direction · normal)`.
    #[inline]
    pub fn meet(&self, beam: &Beam) -> Meeting {
        let ([x, y, z, _], [ox, oy, oz]) = (self.0, beam.origin);
        let approach = Sum::new(&beam.direction, &[x, y, z]);
        let height = Sum::new(&[ox, oy, oz, Approx::ONE], &self.0);
        if !(approach.size + height.size + beam.stretch).is_finite() {
            return Meeting::Unknown;
        }
        if approach.size == 0.0 {
            return Meeting::Parallel;
        }
        // Three roundings, and a flush at each step.
        let approach_error = approach.carried + 3.0 * ULP * approach.size + 8.0 * FLUSH;
        // Four roundings, and the division, which may be distributed over the terms.
        let height_error = height.carried + 8.0 * ULP * height.size + 8.0 * FLUSH;

        let least = approach.value.abs() - approach_error;
        let (most, tallest) = (approach.size + approach_error, height.size + height_error);
        if least < FLUSH || most > HUGE || tallest > HUGE || tallest > HUGE * least {
            return Meeting::Unknown;
        }
        let front = approach.value < 0.0;
        let gap = if front { height.value } else { -height.value };
        // A quotient is farthest from zero when its divisor is least.
        let greatest = approach.value.abs() + approach_error;
        let (low, high) = (gap - height_error, gap + height_error);
        let span = Span {
            low: low / if low < 0.0 { least } else { greatest },
            high: high / if high > 0.0 { least } else { greatest },
        };
        let span = span.stretched(beam.stretch).widened(8.0 * FLUSH);
        Meeting::At { t: gap / approach.value.abs(), span, front }
    }
}
