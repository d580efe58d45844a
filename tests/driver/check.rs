//! `planecast adapters --check` fails on a driver that is wrong, and passes on one that is only lax.

use crate::faulty::planecast;

#[test]
fn wrong_arithmetic_is_status_3_and_a_failing_driver_is_status_1() {
    for (fault, status, verdict, why) in [
        (("SPOIL", 1), 3, "WRONG (special values): ", "gave wrong results"),
        (("SKIP", -1), 1, "FAILED (Unity's bits): ", "skipped a dispatch"),
        (("LOSE", 1), 1, "FAILED (Unity's bits): ", "could not finish"),
    ] {
        let outcome = planecast(&[fault], "adapters --check");
        assert_eq!(outcome.status, Some(status), "{outcome:?}");
        assert!(outcome.stdout.starts_with(verdict) && outcome.stderr.contains(why), "{outcome:?}");
    }
}

#[test]
fn no_answer_changes_on_a_driver_that_assumes_floats_to_be_finite() {
    let outcome = planecast(&[("NAN", 1)], "adapters --check");
    assert!(outcome.status == Some(0) && outcome.stdout.starts_with("passed"), "{outcome:?}");
}
