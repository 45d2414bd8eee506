//! Work on another thread, of which only the latest counts.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};

use crate::context::Context;
use crate::scan::Job;

pub struct Task<Q, A> {
    work: fn(&Q, &Context) -> Result<A>,
    question: Option<Q>,
    job: Arc<Job>,
    thread: Option<JoinHandle<Result<A>>>,
}

impl<Q: Clone + PartialEq + Send + 'static, A: Send + 'static> Task<Q, A> {
    pub fn new(work: fn(&Q, &Context) -> Result<A>) -> Self {
        Task { work, question: None, job: Arc::default(), thread: None }
    }

    /// A new question cancels the work on the last one, and doesn't wait for it to stop.
    pub fn ask(&mut self, question: Option<Q>, like: &Context) {
        if question == self.question {
            return;
        }
        std::mem::take(&mut self.job).cancel();
        let (work, job, home, scrub) = (self.work, self.job.clone(), like.home.clone(), like.scrub);
        let answer =
            move |question: Q| work(&question, &Context { scrub, budget: usize::MAX, ..Context::load(home, job)? });
        self.thread = question.clone().map(|question| thread::spawn(move || answer(question)));
        self.question = question;
    }

    pub fn is_running(&self) -> bool {
        self.thread.is_some()
    }

    /// Gives each answer once, when it is ready.
    pub fn answer(&mut self) -> Option<(Q, Result<A>)> {
        let ended = self.thread.take_if(|thread| thread.is_finished())?.join();
        Some((self.question.clone()?, ended.unwrap_or_else(|_| Err(anyhow!("the scan stopped on a fault")))))
    }
}

impl<Q, A> Drop for Task<Q, A> {
    fn drop(&mut self) {
        self.job.cancel();
    }
}
