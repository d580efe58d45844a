//! A game server whose players share one `Service`.

use std::thread;
use std::time::Duration;

use futures::future::try_join_all;
use planecast::{Check, Error, Plane, Query, Ray, Rect, Request, Scene, Service, Transform};

use crate::{Outcome, backends};

async fn can_shoot(service: &Service, level: &Scene, x: f32) -> planecast::Result<bool> {
    let to_target = Ray::from_raw([x, 0.0, 0.0], [0.0, 0.0, 10.0]);
    let blocked = service.any(level, &Query::new().with_t_max(1.0), [to_target]).await?;
    Ok(!blocked[0])
}

#[test]
fn players_ask_from_tasks_and_threads() -> Outcome {
    for backend in backends() {
        let service = Service::builder()
            .backend(backend)
            .check(Check::Sampled(16))
            .queue_bytes(1 << 20)
            .batch_rays(4096)
            .max_delay(Duration::from_millis(2))
            .build()?;
        let mut level = Scene::new();
        let door =
            level.add(Rect::new([3.0, 3.0]).with_transform(Transform::at([2.0, 0.0, 5.0])))?;

        let players = (0..5).map(|x| can_shoot(&service, &level, x as f32));
        assert_eq!(pollster::block_on(try_join_all(players))?, [true, false, false, false, true]);

        let look = Ray::new([2.0, 0.0, 0.0], [0.0, 0.0, 1.0]);
        let before = service.nearest(&level, &Query::new(), [look]);
        level.remove(door)?;
        let after = service.all(&level, &Query::new(), vec![look]);
        assert_eq!(before.wait()?[0].shape(), Some(door));
        assert!(after.wait()?[0].is_empty());

        let (handle, ground) = (service.clone(), Plane::from_raw([0.0, 1.0, 0.0], 0.0));
        let fall = |height: u8| Ray::new([0.0, height.into(), 0.0], [0.0, -1.0, 0.0]);
        let physics = thread::spawn(move || {
            let ticks = (1..=3).map(|height| Request::plane(ground, vec![fall(height); 100]));
            handle
                .pipe(ticks)
                .map(|enter| Ok(enter?[99].round()))
                .collect::<Result<Vec<_>, Error>>()
        });
        assert_eq!(physics.join().unwrap()?, [1.0, 2.0, 3.0]);

        let response = match service.try_cast(Request::plane(ground, [fall(8)])) {
            Ok(response) => response,
            Err(request) => service.enqueue_blocking(request),
        };
        let enter = response.wait()?;
        assert!(enter[0] > 7.9 && enter.run().fallback().is_none());

        let bad = service.any(&level, &Query::new().with_t_min(-1.0), [look]).wait();
        assert!(matches!(bad, Err(Error::Invalid { field: "t_min", .. })));
        service.shutdown();
        let late = service.cast_plane(ground, [look]).wait();
        assert!(matches!(late, Err(Error::ServiceStopped { .. })));
        assert_eq!((service.counters().requests(), service.counters().wrong_rays()), (11, 0));
    }
    Ok(())
}
