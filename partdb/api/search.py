from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from curation.domain.abraham import DESCRIPTORS
from partdb.api.listing import PAGE
from partdb.api.parameters import Number, SnapshotQuery, validated
from partdb.api.record_fields import SoluteSerializer
from predictions.search.engine import MAX_HITS, MIN_SIMILARITY, Mode, Query, search
from predictions.serving.live import open_snapshot


class SearchQuery(SnapshotQuery):
    q = serializers.CharField(
        default="", trim_whitespace=False, help_text="A name, identifier or structure; for a substructure, also SMARTS."
    )
    mode = serializers.ChoiceField([mode.value for mode in Mode], default=Mode.TEXT.value)
    min_similarity = Number(min_value=0, max_value=1, default=MIN_SIMILARITY)
    limit = serializers.IntegerField(min_value=1, max_value=MAX_HITS, default=PAGE)

    def get_fields(self) -> dict[str, serializers.Field]:
        bounds = {f"{name}__{side}": Number(required=False) for name in DESCRIPTORS for side in ("gte", "lte")}
        return super().get_fields() | bounds


class HitSerializer(SoluteSerializer):
    similarity = Number(allow_null=True, help_text="Tanimoto's coefficient, on Morgan fingerprints of radius 2.")

    exact = serializers.BooleanField(
        allow_null=True, help_text="In a search by text: true for the very compound, and false for a near miss."
    )

    class Meta(SoluteSerializer.Meta):
        fields = [*SoluteSerializer.Meta.fields, "similarity", "exact"]


class HitsSerializer(serializers.Serializer):
    snapshot = serializers.IntegerField()
    more = serializers.BooleanField(help_text="Whether `limit` cut the list short.")
    results = HitSerializer(many=True)


class Search(APIView):
    cost = 5

    @extend_schema(parameters=[SearchQuery], responses=HitsSerializer)
    def get(self, request: Request) -> Response:
        """Find solutes by name, identifier, substructure, similarity or ranges of descriptors, best first."""
        asked = validated(SearchQuery, request.query_params)
        ranges = {name: (asked.get(f"{name}__gte"), asked.get(f"{name}__lte")) for name in DESCRIPTORS}
        snapshot = open_snapshot(asked.get("snapshot"))
        hits = search(snapshot, Query(asked["q"], Mode(asked["mode"]), asked["min_similarity"], ranges), asked["limit"])
        rows = SoluteSerializer.plain(SoluteSerializer.approved().filter(pk__in=hits.ids))
        solutes, scores = {row["id"]: row for row in rows}, dict(zip(hits.ids, hits.scores or (), strict=False))
        is_by_text = asked["mode"] == Mode.TEXT and bool(asked["q"].strip())
        results = [
            solutes[key] | {"similarity": scores.get(key), "exact": place < hits.exact if is_by_text else None}
            for place, key in enumerate(hits.ids)
            if key in solutes
        ]
        return Response({"snapshot": snapshot.number, "more": hits.more, "results": results})
