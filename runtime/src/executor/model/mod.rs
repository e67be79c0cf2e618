//! The hand-over between threads, under many schedules. A lost wake-up or a job that never runs
//! shows as a deadlock, which shuttle reports with the schedule that led to it.

use std::future::poll_fn;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::sync::mpsc;
use shuttle::{Config, Runner};

use super::threads::Mutex;
use super::{Executor, Running, Timing};

const SCHEDULES: usize = 2000;

fn in_many_schedules(scenario: fn()) {
    Runner::new(RandomScheduler::new_from_seed(1, SCHEDULES), Config::new()).run(scenario);
    Runner::new(PctScheduler::new_from_seed(1, 4, SCHEDULES), Config::new()).run(scenario);
}

/// A request that runs `handler`, and is answered with what that gives.
fn call(
    timing: &Arc<Timing>,
    handler: impl Future<Output = u32> + Send + 'static,
) -> BoxFuture<'static, u32> {
    let timing = Arc::clone(timing);
    Box::pin(async move {
        let mut running = Running::start(Box::pin(handler), &timing);
        poll_fn(|cx| running.poll(cx)).await
    })
}

/// Serves `requests` as the HTTP transport does, polling each only once it is woken. Returns their
/// answers, sorted.
fn serve(requests: impl IntoIterator<Item = BoxFuture<'static, u32>>) -> Vec<u32> {
    let mut open = FuturesUnordered::from_iter(requests);
    let answers = Arc::new(Mutex::new(Vec::new()));
    let answered = Arc::clone(&answers);
    let mut leaders = Vec::new();
    Executor::new(move |executor| {
        let leader = shuttle::thread::current().id();
        if leaders.last() != Some(&leader) {
            assert!(!leaders.contains(&leader), "a leader that was replaced took a turn");
            leaders.push(leader);
        }
        executor.wake_finished();
        shuttle::future::block_on(poll_fn(|cx| {
            loop {
                if executor.has_jobs(cx).is_ready() {
                    return Poll::Ready(ControlFlow::Continue(()));
                }
                match std::task::ready!(open.poll_next_unpin(cx)) {
                    Some(answer) => answered.lock().push(answer),
                    None => return Poll::Ready(ControlFlow::Break(())),
                }
            }
        }))
    })
    .run();
    let mut answers = answers.lock().clone();
    answers.sort_unstable();
    answers
}

#[test]
fn each_call_is_answered_wherever_its_handler_runs() {
    in_many_schedules(|| {
        let quick = Arc::default();
        let slow = Arc::<Timing>::default();
        slow.record(Duration::MAX);
        let waits = shuttle::future::yield_now().map(|()| 3);
        let requests = [call(&quick, async { 1 }), call(&slow, async { 2 }), call(&quick, waits)];
        assert_eq!(serve(requests), [1, 2, 3]);
    });
}

#[test]
fn handlers_that_block_hold_up_no_later_call() {
    in_many_schedules(|| {
        let (to_first, for_first) = mpsc::channel();
        let (to_second, for_second) = mpsc::channel();
        let first = call(&Arc::default(), async move { for_first.recv().unwrap() });
        let second = call(&Arc::default(), async move { for_second.recv().unwrap() });
        // Only the transport lets them go on, and only once it has answered this.
        let last = call(&Arc::default(), async { 3 }).inspect(move |_| {
            to_first.send(1).unwrap();
            to_second.send(2).unwrap();
        });
        assert_eq!(serve([first, second, last.boxed()]), [1, 2, 3]);
    });
}

#[test]
fn a_call_learns_that_its_handler_is_stuck_so_that_it_can_time_out() {
    in_many_schedules(|| {
        let (release, released) = mpsc::channel();
        let request = async move {
            let handler = Box::pin(async move { released.recv().unwrap_or(0) });
            let mut running = Running::start(handler, &Arc::default());
            poll_fn(|cx| {
                assert!(running.poll(cx).is_pending());
                if running.is_detached() { Poll::Ready(()) } else { Poll::Pending }
            })
            .await;
            release.send(1).unwrap();
            poll_fn(|cx| running.poll(cx)).await
        };
        assert_eq!(serve([request.boxed()]), [1]);
    });
}

#[test]
fn a_handler_is_dropped_when_its_call_is_cancelled() {
    in_many_schedules(|| {
        let (alive, dropped) = mpsc::channel::<()>();
        let endless = call(&Arc::default(), async move {
            let _alive = alive;
            std::future::pending().await
        });
        let cancellation = call(&Arc::default(), async { 1 });
        let request = async move {
            futures_util::future::select(endless, cancellation).await.factor_first().0
        };
        assert_eq!(serve([request.boxed()]), [1]);
        assert!(dropped.recv().is_err());
    });
}
