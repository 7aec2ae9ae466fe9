"""The template of the report's page."""

PAGE = """\
{% macro lines(text) %}{% for line in text | steps %}<div>{{ line }}</div>{% endfor %}{% endmacro %}
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>The papers' claims{{ ": a quick run" if report.is_quick }}</title>
<style>
  body { font: 15px/1.5 system-ui, sans-serif; color: #1b1b1b; background: #fff; max-width: 72rem;
         margin: 2rem auto; padding: 0 1.2rem; overflow-wrap: break-word; }
  h1 { font-size: 1.6rem; margin: 0 0 .3rem; }
  h2 { font-size: 1.25rem; margin: 3rem 0 0; padding-bottom: .2rem; border-bottom: 2px solid; }
  h3 { font-size: 1.1rem; margin: 1.8rem 0 0; }
  p { margin: .3rem 0 .7rem; max-width: 52rem; }
  a { color: #005a8c; }
  .lead { font-size: 1.1rem; }
  .notice { background: #fdf0e6; border-left: 4px solid #d55e00; padding: .5rem .8rem; }
  .remark, figcaption, .interval { font-size: .85rem; color: #4a4a4a; }
  .scroll { overflow-x: auto; }
  table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
  th, td { text-align: left; vertical-align: top; padding: .35rem 1rem .35rem 0;
           border-bottom: 1px solid #ddd; }
  thead th { border-bottom: 1px solid; }
  .overview th { font-weight: normal; }
  .overview td { white-space: nowrap; padding-block: .2rem; }
  .mark { display: inline-block; width: .5rem; height: .85rem; margin-right: 2px;
          border: 1.5px solid #00785a; background: #00785a; box-sizing: border-box; }
  .mark.differs { border-color: #b84a00; background: none; }
  .claims { width: 100%; min-width: 44rem; table-layout: fixed; margin-top: .8rem; }
  .verdict { white-space: nowrap; font-weight: 600; color: #00785a; }
  .verdict.differs { color: #b84a00; }
  figure { margin: .8rem 0 2rem; text-align: center; break-inside: avoid; }
  img { max-width: 100%; zoom: .7; }
</style>
</head>
<body>
<h1>The papers' claims{{ ": a quick run" if report.is_quick }}</h1>
{% if report.is_quick %}<p class="notice">{{ quick }}</p>{% endif %}
<p class="lead">{{ report.summary }}</p>
<p class="remark">From <code>{{ report.command }}</code>, bbd_controller {{ version }}.
  {{ method }}</p>
<div class="scroll"><table class="overview">
  <thead><tr><td><b>Source</b></td><td><b>Experiment</b></td><td><b>Reproduced</b></td>
    <td><span class="mark"></span> reproduced &nbsp; <span class="mark differs"></span> differs</td>
  </tr></thead>
  {% for paper, own in report.papers.items() %}
  {% for each in own %}
  <tr>
    {% if loop.first %}<th rowspan="{{ own | length }}">{{ paper }}</th>{% endif %}
    <td><a href="#{{ each.label }}">{{ each.label }}</a></td>
    {% if each.failure %}
    <td class="verdict differs">failed to run</td>
    {% else %}
    <td>{{ each.claims | selectattr("holds") | list | length }} of {{ each.claims | length }}</td>
    {% endif %}
    <td>{% for claim in each.claims %}<span class="mark {{ claim.verdict }}"
      title="{{ claim.claim }}"></span>{% endfor %}</td>
  </tr>
  {% endfor %}
  {% endfor %}
</table></div>
{% for paper, own in report.papers.items() %}
<h2>{{ paper }}</h2>
{% for each in own %}
<h3 id="{{ each.label }}">{{ each.label }}{{ " (quick run)" if report.is_quick }}</h3>
<p>{{ ideas.get(each.label, "") }}</p>
{% if each.failure %}<p class="notice">It failed to run: {{ each.failure }}</p>{% endif %}
{% for name, png, claims in by_figure(each) %}
{% if claims %}
<div class="scroll"><table class="claims">
  <thead><tr><th style="width: 32%">Claim</th><th style="width: 19%">Published</th>
    <th>Measured</th><th style="width: 6.6rem">Verdict</th></tr></thead>
  {% for claim in claims %}
  <tr>
    <td>{{ claim.claim }}</td>
    <td>{{ claim.published }}</td>
    <td>{{ lines(claim.measured) }}
      <div class="interval">{{ lines("95% interval: " ~ (claim.interval or "not given")) }}</div>
    </td>
    <td class="verdict {{ claim.verdict }}">{{ claim.verdict }}</td>
  </tr>
  {% endfor %}
</table></div>
{% endif %}
{% if name %}
<figure><img alt="{{ each.label }}/{{ name }}" src="data:image/png;base64,{{ png }}">
  <figcaption>{{ each.label }}/{{ name }}</figcaption></figure>
{% endif %}
{% endfor %}
{% endfor %}
{% endfor %}
</body>
</html>
"""
