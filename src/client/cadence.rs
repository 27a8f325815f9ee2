//! When a client's packets are due, and what a round of them has yet to carry.

/// The most packets in a round, and the most of them with states.
const MAX_PACKETS: u32 = 16;
const MAX_CLAIM_PACKETS: u32 = 4;
/// With nothing new to say, a packet goes out after this many intervals all the same.
const QUIET_INTERVALS: f64 = 3.0;
/// A budget in debt holds a round back for no longer than this, so that inputs and acknowledgements keep going.
const LONGEST_HOLD_S: f64 = 0.1;
/// A little under one interval counts, so that a frame of just that length is not missed by rounding.
const ROUNDING: f64 = 0.01;
/// An upload earns one part in this many of every packet's bytes, and takes them once they make a worthwhile segment.
const UPLOAD_PARTS: usize = 10;
const UPLOAD_SEGMENT_BYTES: usize = 48;

/// What the next packet is to carry, besides messages.
pub struct Contents {
    pub has_inputs: bool,
    /// The first of the states that the client has authority over, if any are to go.
    pub first_claim: Option<usize>,
    /// It has room for a reliable message whatever the budget, so that inputs cannot starve those.
    pub owes_message: bool,
}

/// What there is to say, and whether there are bytes to say it with.
#[derive(Clone, Copy, Default)]
pub struct Backlog {
    pub owes_ack: bool,
    pub has_messages: bool,
    pub is_in_debt: bool,
    pub can_fill_packet: bool,
    /// While the window is full, a round is one packet, and rounds are at least this far apart.
    pub spacing_s: Option<f64>,
}

pub struct Cadence {
    tick_rate: f64,
    interval_ticks: f64,
    sent_at: f64,
    sent_tick: i64,
    packets: u32,
    /// The first state that the last packet had no room for.
    next_claim: Option<usize>,
    /// The last packet owed a message, and its inputs left no room for one.
    is_message_crowded_out: bool,
    /// The round's inputs left no room for its first state, which then has the next packet whatever the budget.
    is_claim_crowded_out: bool,
    /// The bytes that an upload has earned and not yet had.
    upload_credit: usize,
}

impl Cadence {
    pub fn new(tick_rate: f64, send_rate: f64) -> Self {
        let interval_ticks = (tick_rate / send_rate).round().max(1.0);
        Self {
            tick_rate,
            interval_ticks,
            sent_at: f64::NEG_INFINITY,
            sent_tick: i64::MIN / 2,
            packets: 0,
            next_claim: None,
            is_message_crowded_out: false,
            is_claim_crowded_out: false,
            upload_credit: 0,
        }
    }

    pub fn send_every_tick(&mut self) {
        self.interval_ticks = 1.0;
    }

    pub fn interval_s(&self) -> f64 {
        self.interval_ticks / self.tick_rate
    }

    /// When the next round is due, unless the predicted `tick` moves on first.
    pub fn round_due(&self, tick: i64, backlog: Backlog) -> f64 {
        let intervals = match tick - self.sent_tick >= self.interval_ticks as i64 {
            true => f64::NEG_INFINITY,
            // A frame can be a tick short of an interval, and its inputs must not wait for another.
            false if backlog.owes_ack || tick > self.sent_tick => 1.0,
            false => QUIET_INTERVALS,
        };
        let wait_s = ((intervals - ROUNDING) * self.interval_s()).max(backlog.spacing_s.unwrap_or(f64::NEG_INFINITY));
        self.sent_at + if backlog.is_in_debt { wait_s.max(LONGEST_HOLD_S) } else { wait_s }
    }

    pub fn has_claims_left(&self) -> bool {
        self.next_claim.is_some()
    }

    /// Whether the last round may have another packet.
    pub fn can_go_on(&self, backlog: Backlog) -> bool {
        let has_claims = self.has_claims_left() && backlog.can_fill_packet && self.packets < MAX_CLAIM_PACKETS;
        let has_room = !backlog.is_in_debt && backlog.spacing_s.is_none() && self.packets < MAX_PACKETS;
        let owes_claim = self.is_claim_crowded_out && backlog.spacing_s.is_none();
        self.is_message_crowded_out || owes_claim || (has_room && (has_claims || backlog.has_messages))
    }

    /// Begins a packet, if one is due at the predicted `tick`.
    pub fn next(&mut self, now: f64, tick: i64, backlog: Backlog) -> Option<Contents> {
        if std::mem::take(&mut self.is_message_crowded_out) {
            return Some(Contents { has_inputs: false, first_claim: None, owes_message: true });
        }
        let is_due = now >= self.round_due(tick, backlog);
        if is_due {
            (self.packets, self.sent_tick, self.sent_at) = (0, tick, now);
        } else if !self.can_go_on(backlog) {
            return None;
        }
        let first_claim = self.next_claim.or(is_due.then_some(0)).filter(|_| self.packets < MAX_CLAIM_PACKETS);
        self.packets += 1;
        self.is_claim_crowded_out = false;
        self.next_claim.take_if(|_| first_claim.is_some());
        Some(Contents { has_inputs: is_due, first_claim, owes_message: is_due })
    }

    /// The bytes that an upload may have of the next packet, of `size`, even if nothing is left over.
    pub fn upload_due(&self, size: usize) -> usize {
        if self.upload_credit < UPLOAD_SEGMENT_BYTES { 0 } else { self.upload_credit.min(size / UPLOAD_PARTS) }
    }

    /// Notes a packet of `length` bytes, of which an upload that is waiting had `taken`.
    pub fn note_upload(&mut self, length: usize, taken: usize) {
        self.upload_credit =
            (self.upload_credit + length / UPLOAD_PARTS).saturating_sub(taken).min(length.max(UPLOAD_SEGMENT_BYTES));
    }

    /// Has the next packet go at once, with nothing but messages.
    pub fn make_way_for_message(&mut self) {
        self.is_message_crowded_out = true;
    }

    /// Has the next packet go on from the state that this one had no room for, which may be its first.
    pub fn resume_at(&mut self, claim: usize, is_first: bool) {
        self.next_claim = Some(claim);
        self.is_claim_crowded_out = is_first && self.packets == 1;
    }
}
