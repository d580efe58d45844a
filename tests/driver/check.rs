//! `planecast adapters --check` can fail.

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
