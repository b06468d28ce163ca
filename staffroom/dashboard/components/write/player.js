/** Playing a melody with the browser's own oscillators. */

/**
 * @typedef {{sign: number, midi: number, start: number, quarters: number}} Sound A note. Times are in quarter notes.
 */

// The numbers that shape the tone are judgements, not measurements of an instrument.
const OVERTONES = [0, 1, 0.45, 0.2, 0.1, 0.04];
const LEAD_IN_SECONDS = 0.08;

/** Plays one melody at a time, and tells which note is sounding. */
export class Player {
  /** @type {AudioContext | null} */
  #context = null;
  /** @type {number[]} */
  #timers = [];

  /** Whether a melody is playing. */
  get playing() {
    return Boolean(this.#context);
  }

  /**
   * Start playing.
   * @param {Sound[]} sounds
   * @param {number} tempo Quarter notes a minute.
   * @param {(sign: number | null) => void} onSign Hears of each note, and of null at the end.
   */
  play(sounds, tempo, onSign) {
    const context = (this.#context = new AudioContext());
    const wave = context.createPeriodicWave(new Float32Array(OVERTONES.length), OVERTONES);
    /** @param {number} quarters */
    const seconds = (quarters) => LEAD_IN_SECONDS + (60 * quarters) / tempo;
    this.onSign = onSign;
    for (const { sign, midi, start, quarters } of sounds) {
      const [from, to] = [start, start + quarters].map((time) => context.currentTime + seconds(time));
      const tone = new OscillatorNode(context, { frequency: 440 * 2 ** ((midi - 69) / 12), periodicWave: wave });
      const envelope = new GainNode(context, { gain: 0 });
      tone.connect(envelope).connect(context.destination);
      // A quick attack, a slow decay, and a release just before the next note.
      envelope.gain
        .setTargetAtTime(0.3, from, 0.004)
        .setTargetAtTime(0.08, from + 0.02, 0.4)
        .setTargetAtTime(0, Math.max(from + 0.02, to - 0.04), 0.02);
      tone.start(from);
      tone.stop(to + 0.2);
      this.#timers.push(setTimeout(onSign, 1000 * seconds(start), sign));
    }
    const { start, quarters } = sounds.at(-1);
    this.#timers.push(setTimeout(() => this.stop(), 1000 * seconds(start + quarters) + 200));
  }

  /** Stop playing, if a melody is. */
  stop() {
    if (!this.#context) return;
    this.#timers.splice(0).forEach(clearTimeout);
    this.#context.close();
    this.#context = null;
    this.onSign(null);
  }
}
