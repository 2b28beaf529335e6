// The page of a campaign. Each choice was made beforehand, for every value of a limit: this only looks it up.

import { Curves } from "./curves.js";
import { append, byID, find, findAll, pageData } from "./dom.js";
import { pointName, rounded } from "./format.js";
import { LimitControls, latencyName, toMilliseconds } from "./limit.js";
import { equipTables } from "./tables.js";
import { followTheme } from "./theme.js";

class CampaignPage {
  /** @param {CampaignData} campaign */
  constructor(campaign) {
    this.campaign = campaign;
    this.givenLimits = [...byID("limits").childNodes];

    const { plot } = campaign;
    this.curves = new Curves(plot);
    for (const shape of new Set(plot.curves.map((curve) => curve.shape))) {
      const series = plot.series.filter(({ points }) => plot.points[points[0]].shape === shape);
      this.curves.addLegend(byID(`curve-legend-${shape}`), series);
    }

    this.show(campaign.given, campaign.meets);
    if (campaign.limits.length > 0) {
      new LimitControls(campaign, (limit, ms) => this.move(limit, ms));
    }
  }

  /**
   * Takes null for no limit.
   * @type {(limit: MovableLimit, ms: Maybe) => void}
   */
  move(limit, ms) {
    this.curves.emphasis.limit = { figure: limit.figure, ms };
    for (const [shape, outcomes] of limit.outcomes.entries()) {
      find(".ladder", HTMLElement, byID(`choice-${shape}`)).textContent = describeLadder(this.campaign.plot, limit, outcomes);
    }

    const givenMS = limit.given === null ? null : toMilliseconds(limit.given);
    if (ms === givenMS) {
      byID("limits").replaceChildren(...this.givenLimits);
      this.show(this.campaign.given, this.campaign.meets);
      return;
    }

    const seconds = ms === null ? Number.MAX_VALUE : ms / 1000;
    const outcomes = limit.outcomes.map((ofShape) => outcomeUnder(ofShape, seconds, `${ms}ms`));
    const meets = limit.metFrom.map((from) => from !== null && from <= seconds);
    showLimits(ms === null ? limit.fixed : [`${limit.prefix}${ms}ms`, ...limit.fixed]);
    this.show(outcomes, meets);
  }

  /** @type {(outcomes: Outcome[], meets: boolean[]) => void} */
  show(outcomes, meets) {
    for (const [shape, outcome] of outcomes.entries()) {
      this.showChoice(byID(`choice-${shape}`), outcome);
    }

    const winners = outcomes.map((outcome) => outcome.winner);
    showStandings(winners, meets);
    this.curves.emphasize({ winners, meets });
  }

  /** @type {(element: HTMLElement, outcome: Outcome) => void} */
  showChoice(element, outcome) {
    const { plot, shown } = this.campaign;
    /** @type {Point | undefined} */
    const winner = plot.points[outcome.winner];
    element.dataset.winner = winner ? pointName(winner) : "";

    const lead = find(".lead", HTMLElement, element);
    lead.textContent = outcome.answer;
    lead.classList.toggle("doubtful", !winner);

    const figures = find(".figures", HTMLElement, element);
    figures.replaceChildren();
    for (const name of shown) {
      const value = winner?.values[name];
      if (value) {
        const pair = append(figures, "div");
        append(pair, "dt", "", plot.axes[name].title);
        append(pair, "dd", value.estimate ? "estimated" : "", rounded(value.mean));
      }
    }

    const reasons = find(".reasons", HTMLElement, element);
    reasons.replaceChildren();
    for (const note of outcome.notes ?? []) {
      append(reasons, "li", "", note);
    }
  }
}

/**
 * Takes the limit's value, also as text for the sentences.
 * @type {(outcomes: Outcome[], seconds: number, text: string) => Outcome}
 */
function outcomeUnder(outcomes, seconds, text) {
  const VALUE_MARK = "\uFFFC";
  const outcome = outcomes.findLast(({ from }) => from <= seconds) ?? outcomes[0];
  const fill = (/** @type {string} */ sentence) => sentence.replaceAll(VALUE_MARK, text);
  return { ...outcome, answer: fill(outcome.answer), notes: outcome.notes?.map(fill) };
}

/**
 * Says from which limit on each point is the choice, if that fits into a line or two.
 * @type {(plot: Plot, limit: MovableLimit, outcomes: Outcome[]) => string}
 */
function describeLadder(plot, limit, outcomes) {
  const MAX_STEPS = 8;
  const limited = outcomes.filter(({ from }) => from < Number.MAX_VALUE);
  const steps = limited.filter(({ winner }, place) => place > 0 && winner !== limited[place - 1].winner);
  if (steps.length < 2 || steps.length > MAX_STEPS) {
    return "";
  }

  const texts = steps.map(({ winner, from }) => `${pointName(plot.points[winner])} from ${rounded(1000 * from)} ms`);
  return `As the limit on ${latencyName(plot, limit)} loosens, the choice is ${texts.join(", then ")}.`;
}

/**
 * Gives them as the flags with which `srt-process best` makes the same choice.
 * @type {(limits: string[]) => void}
 */
function showLimits(limits) {
  const element = byID("limits");
  element.textContent = limits.length === 0 ? "none. " : "";
  for (const limit of limits) {
    append(element, "code", "", `--slo '${limit}'`);
    element.append(" ");
  }
  append(element, "span", "tag", "moved");
  element.append(" ");
}

/** @type {(winners: number[], meets: boolean[]) => void} */
function showStandings(winners, meets) {
  for (const row of findAll("tr[id^=point-]")) {
    const place = Number(row.id.replace("point-", ""));
    const isChosen = winners.includes(place);
    row.classList.toggle("chosen", isChosen);
    row.classList.toggle("misses", !meets[place]);

    const standing = meets[place] ? "meets limits" : "misses a limit";
    find(".standing", HTMLElement, row).textContent = isChosen ? "chosen" : standing;
  }
}

followTheme();
equipTables();
new CampaignPage(/** @type {CampaignData} */ (pageData()));
