use crate::assert_passes;
use futures::{StreamExt, stream};
use planecast::{
    Backend, Camera, Caster, Check, Counters, Error, HitLists, Plane, Precision, Query, Ray, Rays,
    Rect, Request, Response, Scene, Service, Transform, verify,
};
use rayon::prelude::*;

use super::{builders, down, floor, services, start};
use crate::unaided::{Unaided, unaided};

fn random_rays(seed: u64, len: usize) -> Vec<Ray> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut vector = || [(); 3].map(|()| 2.0 * random.f32() - 1.0);
    (0..len).map(|_| Ray::new(vector(), vector())).collect()
}

/// Twelve panels one behind another, each a little further right, so that lists differ in length.
fn panels() -> Scene {
    let mut scene = Scene::new();
    for i in (0..12).map(|i| i as f32) {
        let place = Transform::at([0.37 * i - 1.03, 0.11, 5.0 + i]);
        scene.add(Rect::new([9.1, 7.3]).with_transform(place)).unwrap();
    }
    scene
}

#[test]
fn handles_and_futures_can_cross_threads() {
    fn shareable<T: Send + Sync + Unpin + 'static>() {}
    fn sendable(_: impl Send) {}
    shareable::<(Service, Request<HitLists>, Response<HitLists>, Counters)>();
    sendable(Service::new().unwrap().enqueue(Request::plane(floor(1), [down()])));
}

#[test]
fn scene_queries_answer_as_the_caster_does_whole_or_sliced_from_every_source() {
    let camera = Camera::unity([0.0, 0.0, 120.0, 90.0]).far(14.5).build().unwrap();
    let points: Vec<[f32; 2]> = (0..130).map(|x| [x as f32 - 4.5, 45.5]).collect();
    let (scene, query, rays) = (panels(), Query::new().with_max_hits(9), random_rays(1, 9000));
    let pixels = Rays::pixels(&camera).unwrap();
    let a_row = pixels.chunks(120).nth(45).unwrap();
    let sources =
        [(&rays).into(), rays[..50].into(), Rays::points(&camera, &points), pixels, a_row];

    for (service, backend) in services().zip([Backend::Cpu, Backend::Gpu]) {
        let caster = Unaided(Caster::builder().backend(backend).build().unwrap());
        let responses = [sources, sources].concat().into_iter().map(|rays| {
            let (nearest, any) =
                (service.nearest(&scene, &query, rays), service.any(&scene, &query, rays));
            (rays, nearest, any, service.all(&scene, &query, rays))
        });
        for (rays, nearest, any, all) in responses.collect::<Vec<_>>() {
            assert!(
                *unaided(nearest.wait()).unwrap() == *caster.nearest(&scene, &query, rays).unwrap()
            );
            assert!(*unaided(any.wait()).unwrap() == *caster.any(&scene, &query, rays).unwrap());
            let (all, expected) =
                (unaided(all.wait()).unwrap(), caster.all(&scene, &query, rays).unwrap());
            assert!(*all == *expected && !all.hits().is_empty());
            assert_eq!(all.run().gpu_rays(), expected.run().gpu_rays());
        }
    }
}

#[test]
fn exact_precision_gives_the_bits_of_the_cpu_and_a_report_on_each_request() {
    let camera = Camera::unity([0.0, 0.0, 30.0, 20.0]).build().unwrap();
    let rays = random_rays(2, 100_000);
    let planes: Vec<_> = rays.iter().rev().map(|ray| Plane::from_raw(ray.origin(), 0.3)).collect();
    let sources = [(&rays).into(), rays[..77].into(), Rays::pixels(&camera).unwrap()];
    for builder in builders() {
        for (check, most) in [(Check::Full, usize::MAX), (Check::Sampled(100), 100)] {
            let service = start(builder.clone().precision(Precision::Exact).check(check));
            let responses =
                sources.map(|rays: Rays| (rays, service.cast_plane(&planes[..rays.len()], rays)));
            for (rays, response) in responses {
                let enter = response.wait().unwrap();
                assert_passes(verify::plane_exact(&planes[..rays.len()], rays, &enter));
                assert_eq!(enter.run().fallback(), None);
                assert_eq!(enter.run().report().unwrap().agreed(), rays.len().min(most));
            }
        }
    }
}

#[test]
fn a_bad_request_fails_alone() {
    for service in services() {
        let good = service.cast_plane(floor(2), [down()]);
        let too_few_planes = service.cast_plane(vec![floor(1)], [down(); 2]);
        let bad_query = service.any(&panels(), &Query::new().with_t_min(-1.0), [down()]);
        let empty = service.all(&Scene::new(), &Query::new(), Vec::new());
        assert!(matches!(too_few_planes.wait(), Err(Error::LengthMismatch { .. })));
        assert!(matches!(bad_query.wait(), Err(Error::Invalid { field: "t_min", .. })));
        assert!(empty.wait().unwrap().is_empty());
        assert_eq!(*good.wait().unwrap(), [2.0]);
    }
}

#[test]
fn a_response_that_is_asked_twice_says_so_and_blames_no_worker() {
    let mut response = Service::new().unwrap().cast_plane(floor(2), [down()]);
    assert_eq!(*pollster::block_on(&mut response).unwrap(), [2.0]);
    assert!(matches!(response.wait(), Err(Error::Invalid { field: "results", .. })));
}

#[test]
fn sizes_of_zero_are_refused_and_sizes_of_one_work() {
    for builder in [Service::builder().queue_bytes(0), Service::builder().batch_rays(0)] {
        assert!(matches!(builder.build(), Err(Error::Invalid { .. })));
    }
    let service = Service::builder().queue_bytes(1).batch_rays(1).build().unwrap();
    let requests = (1..10).map(|depth| Request::plane(floor(depth), [down(); 3]));
    assert!(service.pipe(requests).map(|enter| enter.unwrap()[2] as usize).eq(1..10));
}

#[test]
fn shutdown_answers_earlier_requests_and_refuses_later_ones() {
    for builder in builders() {
        let service = start(builder.queue_bytes(20_000));
        let cast = |depth| service.cast_plane(floor(depth), [down(); 100]);
        let earlier: Vec<_> = (1..50).map(cast).collect();
        service.clone().shutdown();
        assert_eq!((service.counters().requests(), service.counters().rays()), (49, 4900));
        assert!(earlier.into_iter().map(|enter| enter.wait().unwrap()[99] as usize).eq(1..50));
        assert!(matches!(cast(1).wait(), Err(Error::ServiceStopped { .. })));
    }
}

#[test]
fn futures_on_one_thread_share_a_queue_too_small_for_them() {
    for builder in builders() {
        let service = start(builder.queue_bytes(20_000));
        let casts = stream::iter(1..500).map(|depth| service.cast_plane(floor(depth), [down(); 9]));
        let depths = casts.buffered(64).map(|enter| enter.unwrap()[8] as usize);
        assert!(pollster::block_on(depths.collect::<Vec<_>>()).into_iter().eq(1..500));
    }
}

#[test]
fn callers_may_block_every_thread_of_rayons_global_pool() {
    for service in services() {
        (1..2 * rayon::current_num_threads() + 1).into_par_iter().for_each(|depth| {
            let enter = service.cast_plane(floor(depth), vec![down(); 200_000]).wait().unwrap();
            assert!(*enter == vec![depth as f32; 200_000]);
        });
    }
}

#[test]
fn a_request_with_too_many_hits_fails_alone_and_costs_no_device() {
    let (scene, ray) = (panels(), Ray::new([0.0; 3], [0.0, 0.0, 1.0]));
    for builder in builders() {
        let service = start(builder.check(Check::Full));
        // The first sizes share dispatches whose total is past the limit. The last are sliced.
        for (most, sizes) in [(10, [10, 11, 9, 10]), (9000, [9000, 9001, 3, 50_000])] {
            let query = Query::new().with_max_total_hits(12 * most);
            let send = |size: usize| (size, service.all(&scene, &query, vec![ray; size]));
            for (size, response) in sizes.repeat(5).into_iter().map(send).collect::<Vec<_>>() {
                match response.wait() {
                    Ok(lists) => {
                        assert!(size <= most && lists.hits().len() == 12 * size);
                        assert_eq!(lists.run().unfinished_rays(), 0);
                    }
                    Err(error) => {
                        assert!(size > most && matches!(error, Error::TooManyHits { .. }))
                    }
                }
            }
        }
        assert_eq!((service.counters().fallbacks(), service.counters().wrong_rays()), (0, 0));
    }
}
