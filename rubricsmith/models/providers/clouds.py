"""OpenAI's models on Azure, and Anthropic's on Amazon Bedrock and Google Vertex AI, through the SDKs' own clients."""

import re
from importlib.util import find_spec
from typing import Any

import anthropic
import httpx2
import openai

from rubricsmith.models.failures import ModelUnusable
from rubricsmith.models.providers.anthropic_messages import AnthropicBackend
from rubricsmith.models.providers.openai_responses import OpenAIResponsesBackend


class AzureBackend(OpenAIResponsesBackend):
    def client(self, url: str, **options: Any) -> Any:
        # The portal shows the address with and without its path.
        base_url = re.sub(r"(/openai(/v1)?)?$", "/openai/v1", url, count=1)
        return openai.AsyncAzureOpenAI(base_url=base_url, api_version="v1", api_key=self.key.value or "none", **options)

    async def look_up_model(self, client: Any) -> None:
        """Azure lists models, and a call names a deployment."""
        await self.require_served(client, [])


class _CloudClaude(AnthropicBackend):
    signer: str
    """The package that the SDK needs to use the cloud's own sign-in."""

    async def request(self, client: Any, path: str, body: dict[str, Any]) -> Any:
        try:
            # As data, not bytes: the client moves the model's id from the body into the address.
            return await client.post(path, cast_to=httpx2.Response, body=body)
        except Exception as error:
            if not isinstance(error, RuntimeError) and not type(error).__module__.startswith(self.signer):
                raise
            raise self._not_signed_in(f"its sign-in failed: {str(error).rstrip('.')}") from None

    async def look_up_model(self, client: Any) -> None:
        await self.require_served(client, [])

    def require_signer(self) -> None:
        top = self.signer.partition(".")[0]
        if not self.key.value and not (find_spec(top) and find_spec(self.signer)):
            raise self._not_signed_in(f"{self.signer} is not installed")

    def _not_signed_in(self, cause: str) -> ModelUnusable:
        return ModelUnusable(
            f"Model {self.name!r} has no api_key_env, and {cause}.",
            hint=f"Install anthropic[{self.model.provider}] and sign in with the cloud's own tools, "
            f"or set api_key_env under [models.{self.name}].",
        )


class BedrockBackend(_CloudClaude):
    signer = "botocore"

    def client(self, url: str, **options: Any) -> Any:
        self.require_signer()
        return anthropic.AsyncAnthropicBedrock(
            aws_region=self.model.region, api_key=self.key.value or None, base_url=url or None, **options
        )


class VertexBackend(_CloudClaude):
    signer = "google.auth"

    def client(self, url: str, **options: Any) -> Any:
        self.require_signer()
        assert self.model.region
        assert self.model.project
        return anthropic.AsyncAnthropicVertex(
            region=self.model.region,
            project_id=self.model.project,
            access_token=self.key.value or None,
            base_url=url or None,
            **options,
        )
