//! No input makes the library panic, so its guard is tried on its own.

use std::ffi::CStr;

#[path = "../src/status.rs"]
#[allow(dead_code, reason = "the library uses the rest")]
mod status;

#[test]
fn a_panic_becomes_a_status_with_its_message() {
    let number = std::hint::black_box(7);
    let message = || {
        // SAFETY: It is never null, and is copied before the next failure.
        unsafe { CStr::from_ptr(status::pc_last_error()) }.to_string_lossy().into_owned()
    };
    assert_eq!(status::guard(|| panic!("plain")), status::PC_ERROR_BUG);
    assert!(message().ends_with("report it: plain"));
    assert_eq!(status::guard(|| panic!("with\0{number}")), status::PC_ERROR_BUG);
    assert!(message().ends_with("with\u{fffd}7"));
    assert_eq!(status::guard(|| Ok(())), status::PC_OK);
}
