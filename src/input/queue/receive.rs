//! Inputs arriving: a block is checked whole, and then what is new in it is kept.

use super::{InputQueue, MissingInput, QueuedInput};
use crate::error::{Outcome, Result};
use crate::input::coder::{BlockFormat, BlockHeader, Receipt, Row, TICK_BITS, read_header, read_runs};
use crate::schema::{Schema, Scope};
use crate::time::{MAX_TICK, unwrap_counter};
use crate::wire::bits::BitReader;
use std::ops::Range;

/// A block of inputs that is known to decode. It borrows the packet, so a queue needs no room to stage it.
#[derive(Clone)]
pub struct ParsedInputs<'a> {
    reader: BitReader<'a>,
    block: Option<(BlockHeader, i64)>,
    /// Its sender still has the inputs before it, so a queue that waits must not pass over those.
    pub is_continuation: bool,
}

impl InputQueue {
    /// Checks one block from `InputSender::write`. It changes nothing but the count of refusals.
    pub fn parse<'a>(&mut self, reader: &mut BitReader<'a>) -> Result<ParsedInputs<'a>> {
        self.server_tick()?;
        let start = reader.clone();
        let block = self.check_block(reader);
        self.stats.refused += u64::from(block.is_err());
        Ok(ParsedInputs { reader: start, block: block?, is_continuation: false })
    }

    fn check_block(&mut self, reader: &mut BitReader) -> Result<Option<(BlockHeader, i64)>> {
        let format = BlockFormat { schema: self.schema.as_deref(), has_leads: self.expects_leads };
        let Some(header) = read_header(reader, &mut self.totals)? else { return Ok(None) };
        Ok(Some((header, read_runs(reader, format, header, &mut self.lanes, |_, _| {})?)))
    }

    /// Takes in a block that arrived at `now`, a checked time. Gives `Duplicate` if it held nothing new to keep.
    pub fn commit(&mut self, now: f64, parsed: ParsedInputs) -> Outcome {
        let Some((header, count)) = parsed.block else { return Outcome::Duplicate };
        let first = unwrap_counter(header.first_tick as u64, TICK_BITS, self.at.next);
        let (rate, since_tick_s) = (self.config.tick_rate, now - self.at.ticked_at);
        let (due, arrived) = (self.at.due, self.at.server_tick as f64 + since_tick_s * rate);
        let earliness_s = |tick: i64| (tick - due) as f64 / rate - since_tick_s;
        let newest = first + count - 1;
        let newest_s = (newest - self.at.start_tick) as f64 / rate;
        self.at.watch.observe(now, header.stamp, newest_s, earliness_s(newest), self.config.clock_tolerance);

        let room = self.entries.len() as i64;
        // A first block may begin further back than a waiting queue reaches, if the sender keeps more than it does.
        let waits = self.config.missing == MissingInput::Wait;
        let start =
            if waits && self.at.receipt.is_none() { first.max(self.at.server_tick - 2 * room + 1) } else { first };
        let is_after_a_loss = parsed.is_continuation && self.at.receipt.is_none_or(|receipt| first > receipt.tick + 1);
        let is_in_turn = !waits || (start <= newest && !is_after_a_loss && self.resume_at(start));
        let end = (newest + 1).min(self.at.next + room).min(MAX_TICK + 1);
        self.stats.too_early += u64::from(end <= newest);
        if !is_in_turn {
            return Outcome::Duplicate;
        }
        let unseen = self.at.receipt.map_or(start, |receipt| first.max(receipt.tick + 1))..end;
        if !unseen.is_empty() {
            let kept = self.keep(parsed.reader, first, unseen.clone(), arrived);
            debug_assert!(kept.is_ok(), "`parse` read the same bits");
        }
        if unseen.is_empty() || end - 1 < -MAX_TICK {
            return Outcome::Duplicate;
        }
        let worst_s = self.at.worst_earliness_s.unwrap_or(f64::INFINITY).min(earliness_s(unseen.start));
        self.at.worst_earliness_s = Some(worst_s);
        let earliness_s = earliness_s(end - 1);
        self.at.receipt = Some(Receipt { tick: end - 1, earliness_s, spread_s: earliness_s - worst_s });
        Outcome::Done
    }

    /// Reads a checked block that starts at the tick `first`, and keeps its `unseen` inputs.
    fn keep(&mut self, mut reader: BitReader, first: i64, unseen: Range<i64>, arrived: f64) -> Result {
        let Some(header) = read_header(&mut reader, &mut self.totals)? else { return Ok(()) };
        let first_missed = self.at.receipt.map_or(i64::MIN, |receipt| receipt.tick + 1);
        if header.has_totals && first > first_missed {
            self.sums.catch_up(&self.totals);
        }
        let (schema, mut lanes) = (self.schema.clone(), std::mem::take(&mut self.lanes));
        let format = BlockFormat { schema: schema.as_deref(), has_leads: self.expects_leads };
        let decoded = read_runs(&mut reader, format, header, &mut lanes, |run, Row { input, shot }| {
            let ticks = (first + run.start).max(first_missed)..(first + run.end).min(unseen.end);
            if ticks.is_empty() {
                return;
            }
            if let Some(quantiser) = format.schema.map(Schema::quantiser) {
                quantiser.dequantise(input.0, Scope::Owner, &mut self.current);
                shot.inspect(|shot| quantiser.dequantise(shot.0, Scope::Owner, &mut self.current_shot));
            }
            self.sums.add_to_totals(&self.current, ticks.end - ticks.start);
            // The motion of inputs from beyond a waiting queue's reach still counts.
            let start = unseen.start.clamp(ticks.start, ticks.end);
            self.sums.owe(&self.current, start - ticks.start);
            let if_sent = |(_, sight)| header.has_views.then_some(sight);
            let entry = QueuedInput { tick: 0, sight: if_sent(input), shot: shot.map(if_sent), arrived };
            self.accept(start..ticks.end, entry);
        });
        self.lanes = lanes;
        decoded.map(drop)
    }

    /// Under `Wait`, says whether a block that starts at `first` can be taken in. Unless it is a continuation, it starts
    /// at its sender's oldest input. The ticks before that will never come, and are passed over once the queue is empty.
    fn resume_at(&mut self, first: i64) -> bool {
        let (at, room) = (&mut self.at, self.entries.len() as i64);
        let is_plausible = first < at.server_tick + room && first.abs() <= MAX_TICK;
        match at.receipt {
            Some(receipt) if first <= receipt.tick + 1 => return true,
            Some(receipt) if is_plausible && at.next > receipt.tick => at.due += first - at.next,
            None if is_plausible => {
                // Claiming to have started long ago earns no more than the time that has really passed.
                let owed = (at.server_tick - at.start_tick).min(self.config.ticks(self.config.max_catch_up_s));
                at.due = at.due.min(first - 1 + owed);
            }
            _ => return false,
        }
        at.next = first;
        true
    }

    /// Keeps `current` and `current_shot` as the input of `ticks`, none of which has arrived before.
    fn accept(&mut self, ticks: Range<i64>, entry: QueuedInput) {
        let late = ticks.start..ticks.end.min(self.at.next);
        if !late.is_empty() {
            self.stats.late += (late.end - late.start) as u64;
            self.pass_over(QueuedInput { tick: late.end - 1, ..entry }, late.end - late.start, self.at.next);
        }
        for tick in ticks.start.max(self.at.next)..ticks.end {
            let (index, bytes) = self.place(tick);
            self.entries[index] = QueuedInput { tick, ..entry };
            if entry.shot.is_some() {
                self.shot_inputs[bytes.clone()].copy_from_slice(&self.current_shot);
            }
            self.inputs[bytes].copy_from_slice(&self.current);
        }
    }
}
