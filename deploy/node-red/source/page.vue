<template>
  <div class="rooflight">
    <p v-if="!shown || !shown.connected" class="notice">Not connected to the broker. Check the server of the flow's MQTT node.</p>
    <p v-else-if="!shown.labs.length" class="notice">Connected. No lab has published a status yet.</p>
    <details v-for="lab in shown?.labs" :key="lab.name" class="lab" :aria-label="'Lab ' + lab.name" :open="lab.alive || shown.labs.length === 1">
      <summary>
        <h2>{{ lab.name }}</h2>
        <span v-for="check in lab.checks" class="check" :class="check.tone">{{ check.text }}</span>
      </summary>
      <p v-for="problem in lab.problems" class="problem">{{ problem }}</p>
      <section v-for="rig in lab.rigs" :key="rig.name" class="rig" :aria-label="'Rig ' + rig.name">
        <header>
          <h3>{{ rig.name }}</h3>
          <span class="tag" :class="rig.phase.tone">{{ rig.phase.text }}</span>
          <span v-if="rig.simulated" class="tag warn">Simulated person</span>
          <span class="quiet facts">{{ rig.facts }}</span>
          <span v-if="rig.progress">{{ rig.progress.text }}</span>
        </header>
        <div v-if="rig.progress" class="groove progress"><i :style="{ width: rig.progress.width }"></i></div>
        <p v-for="problem in rig.problems" class="problem">{{ problem }}</p>
        <div v-if="rig.online || rig.charts.length" class="columns">
          <div v-if="rig.online">
            <h4 class="one-line">Lamp <span :title="rig.lamp.text">{{ rig.lamp.text }}</span></h4>
            <div class="lamp now"><i v-for="colour in rig.lamp.bulbs" :style="{ background: colour }"></i></div>
            <h4>Health</h4>
            <p v-for="check in rig.checks" class="check" :class="check.tone">{{ check.text }}</p>
          </div>
          <div class="charts">
            <figure v-for="chart in rig.charts">
              <h4>{{ chart.title }} <span>{{ chart.aside }}</span></h4>
              <svg v-bind="{ viewBox: '0 0 520 ' + chart.height }" role="img" :aria-label="chart.title + ', by interaction'">
                <g v-for="level in chart.levels">
                  <line x1="40" x2="520" :y1="level.y" :y2="level.y"></line>
                  <text x="34" :y="level.y + 4" text-anchor="end">{{ level.text }}</text>
                </g>
                <text v-for="mark in chart.marks" :x="mark.x" :y="chart.height - 6" text-anchor="middle">{{ mark.text }}</text>
                <polygon v-if="chart.band" :points="chart.band"></polygon>
                <polyline :points="chart.line"></polyline>
                <circle v-for="dot in chart.dots" :cx="dot.x" :cy="dot.y" :r="chart.dots.length > 60 ? 1.5 : 3.5"><title>{{ dot.text }}</title></circle>
              </svg>
            </figure>
          </div>
          <div>
            <h4 v-if="rig.meanings.length">What the lamp now means</h4>
            <div v-for="meaning in rig.meanings" class="meaning">
              <div v-if="meaning.bulbs" class="lamp"><i v-for="colour in meaning.bulbs" :style="{ background: colour }"></i></div>
              <span>{{ meaning.label }}</span>
              <span v-if="meaning.bulbs?.length <= 3" class="quiet">{{ meaning.text }}</span>
            </div>
            <h4 v-if="rig.gauges.length">About this person</h4>
            <div v-for="gauge in rig.gauges" class="gauge">
              <span>{{ gauge.label }}</span>
              <b>{{ gauge.text }}</b>
              <div class="groove">
                <i :style="{ left: gauge.left, width: gauge.width }"></i>
                <i v-if="gauge.mark" class="mark" :style="{ left: gauge.mark }"></i>
              </div>
            </div>
          </div>
        </div>
      </section>
    </details>
  </div>
</template>

<script>
export default {
  data() {
    return { shown: null, holding: false };
  },
  watch: {
    msg() {
      this.draw();
    },
  },
  mounted() {
    this.draw();
  },
  methods: {
    // A flash is two changes, so holding each picture for 200 ms allows under three a second,
    // however the network bunches the messages.
    draw() {
      const page = this.msg?.payload;
      if (this.holding || !page || page === this.shown) return;
      this.shown = page;
      this.holding = true;
      this.$nextTick(() =>
        setTimeout(() => {
          this.holding = false;
          this.draw();
        }, 200),
      );
    },
  },
};
</script>
