use std::fs;

use planecast::named::Spec;
use planecast::{Backend, Caster, Runner, World, WorldRays};

use super::*;

/// So many rays that hit nothing.
fn misses(rays: usize) -> Answers<'static> {
    let caster = Caster::builder().backend(Backend::Cpu).build().unwrap();
    let rays = WorldRays::new(vec![[0.0; 3]; rays], [[1.0; 3]]).unwrap();
    pollster::block_on(Spec::new("any").unwrap().cast(
        &World::new(),
        Runner::Caster(&caster),
        rays,
        None,
    ))
    .unwrap()
}

fn create(path: &Path) -> Result<TableFile, Failure> {
    TableFile::create(path, misses(0).fields(), Points::Single)
}

/// Calls `test` on a temporary file with this name and content.
fn with_file<T>(name: &str, content: &str, test: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, content).unwrap();
    test(&path)
}

fn write(path: &Path, rows: usize) -> Result<(), Failure> {
    let mut writer = create(path)?;
    writer.write(7, &misses(rows))?;
    writer.finish()
}

fn written(name: &str, rows: usize) -> Vec<u8> {
    with_file(name, "old", |path| {
        write(path, rows).unwrap();
        fs::read(path).unwrap()
    })
}

#[test]
fn the_extension_gives_the_format() {
    assert_eq!(written("a.CSV", 1), b"ray,hit\n7,0\n");
    assert_eq!(written("a", 1), b"ray,hit\n7,0\n");
    let array = written("a.npy", 1);
    assert!(String::from_utf8_lossy(&array).contains("'shape': (1,)"));
    assert!(array.ends_with(&[7, 0, 0, 0, 0, 0, 0, 0, 0]));
}

#[test]
fn an_unfinished_table_leaves_the_old_file_and_nothing_else() {
    with_file("a.csv", "old", |path| {
        let mut writer = create(path).unwrap();
        // More than is held back in a buffer.
        writer.write(0, &misses(1 << 17)).unwrap();
        drop(writer);
        assert_eq!(fs::read(path).unwrap(), b"old");
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    });
}

#[test]
fn the_longest_name_that_a_file_system_allows_can_be_written() {
    let (folder, name) = (tempfile::tempdir().unwrap(), "n".repeat(255));
    Destination::create(&folder.path().join(&name)).unwrap().save(b"rows").unwrap();
    assert_eq!(std::fs::read(folder.path().join(&name)).unwrap(), b"rows");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_wrong_target_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let status = |name| write(&folder.path().join(name), 1).unwrap_err().exit_status();
    assert_eq!(["a.xlsx", "absent/a.csv", "", "absent/", "absent/."].map(status), [2, 1, 1, 1, 1]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_picture_decodes_to_its_pixels() {
    with_file("a.png", "old", |path| {
        let pixels = [[1, 2, 3], [4, 5, 6]];
        assert!(PngWriter::create(path).unwrap().finish([2, 2], &pixels).is_err());
        assert_eq!(fs::read(path).unwrap(), b"old");

        PngWriter::create(path).unwrap().finish([2, 1], &pixels).unwrap();
        let decoder = png::Decoder::new(std::io::Cursor::new(fs::read(path).unwrap()));
        let mut decoded = [0; 6];
        let frame = decoder.read_info().unwrap().next_frame(&mut decoded).unwrap();
        assert_eq!((frame.width, frame.height, decoded), (2, 1, [1, 2, 3, 4, 5, 6]));
    });
}

#[cfg(target_os = "linux")]
mod linux {
    use std::io::Read;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::path::PathBuf;

    use super::*;

    fn path_of(file: &impl AsRawFd) -> PathBuf {
        format!("/dev/fd/{}", file.as_raw_fd()).into()
    }

    #[test]
    fn modes_are_ordinary_or_kept_and_links_stay_links() {
        with_file("old.csv", "old", |old| {
            let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
            let [link, new] = ["link.csv", "new.csv"].map(|name| old.with_file_name(name));
            symlink("new.csv", &link).unwrap();
            write(&link, 1).unwrap();
            assert_eq!(mode(&new), mode(old));

            fs::set_permissions(&new, fs::Permissions::from_mode(0o640)).unwrap();
            write(&link, 2).unwrap();
            assert_eq!(mode(&new), 0o640);
            assert_eq!(fs::read(&new).unwrap(), b"ray,hit\n7,0\n8,0\n");
            assert!(link.is_symlink());
        });
    }

    #[test]
    fn a_redirected_descriptor_is_appended_to() {
        with_file("log", "old\n", |path| {
            let file = fs::File::options().append(true).open(path).unwrap();
            write(&path_of(&file), 1).unwrap();
            assert_eq!(fs::read(path).unwrap(), b"old\nray,hit\n7,0\n");
        });
    }

    #[test]
    fn npy_goes_through_a_pipe() {
        let (mut reader, writer) = std::io::pipe().unwrap();
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("a.npy");
        symlink(path_of(&writer), &link).unwrap();
        write(&link, 2).unwrap();
        drop(writer);
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).unwrap();
        assert_eq!(bytes, written("a.npy", 2));
    }

    #[test]
    fn a_closed_pipe_is_quiet_and_a_full_disk_is_not() {
        let (reader, writer) = std::io::pipe().unwrap();
        let table = create(&path_of(&writer)).unwrap();
        drop(reader);
        assert_eq!(table.finish(), Err(Failure::ClosedPipe));
        assert_eq!(write(Path::new("/dev/full"), 1).unwrap_err().exit_status(), 1);
    }
}
